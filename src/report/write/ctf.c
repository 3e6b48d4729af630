// SPDX-License-Identifier: GPL-2.0-or-later
#include <err.h>
#include <string.h>

#include "babeltrace.h"
#include "schema.h"
#include "write.h"

#define NS_PER_S 1000000000
/* The library keeps a packet's events in memory. */
#define PACKET_EVENTS 1024
/* It keeps a file open for each stream, too. */
#define MAX_LANES 512

/* A CTF clock must not go back, so each sender of events has its own, and a stream. */
struct lane {
	ctf_clock *clock;
	ctf_stream_class *class;
	ctf_stream *stream;
	ctf_event_class *text, *loss;
	GHashTable *classes; /* ours to the library's */
	uint64_t time;
	unsigned int waiting; /* events */
};

struct trace {
	struct sink sink;
	const char *folder;
	ctf_writer *writer;
	ctf_type *number, *unsigned_number, *hex, *string;
	int64_t wall_offset; /* the first event's */
	struct lane lanes[MAX_LANES];
	bool failed;
	bool refused; /* the folder would not do, as has been reported */
};

static void check(struct trace *t, int status)
{
	t->failed |= status < 0;
}

static ctf_type *integer_type(struct trace *t, bool is_signed, int base)
{
	ctf_type *type = bt_ctf_field_type_integer_create(64);

	check(t, bt_ctf_field_type_integer_set_is_signed(type, is_signed));
	check(t, bt_ctf_field_type_integer_set_base(type, base));
	return type;
}

static ctf_type *type_for(const struct trace *t, char letter)
{
	return letter == 's'		 ? t->string :
	       strchr("xXp", letter)	 ? t->hex :
	       is_unsigned_field(letter) ? t->unsigned_number :
					   t->number;
}

static ctf_event_class *add_class(struct trace *t, struct lane *lane,
				  const struct schema *schema)
{
	ctf_event_class *class = bt_ctf_event_class_create(schema->name);

	for (size_t i = 0; schema->letters[i]; i++)
		check(t, bt_ctf_event_class_add_field(
				 class, type_for(t, schema->letters[i]),
				 schema->fields[i]));
	check(t, bt_ctf_stream_class_add_event_class(lane->class, class));
	return class;
}

static ctf_event_class *class_for(struct trace *t, struct lane *lane,
				  const struct class *ours)
{
	ctf_event_class *class = g_hash_table_lookup(lane->classes, ours);
	struct schema *schema;

	if (class)
		return class;
	schema = schema_new(ours);
	class = add_class(t, lane, schema);
	schema_free(schema);
	g_hash_table_insert(lane->classes, (void *)ours, class);
	return class;
}

static void set_context_type(struct trace *t, struct lane *lane)
{
	ctf_type *type = bt_ctf_field_type_structure_create();

	for (size_t i = 0; i < CONTEXT_FIELDS; i++)
		check(t, bt_ctf_field_type_structure_add_field(
				 type, type_for(t, context_schema.letters[i]),
				 context_schema.fields[i]));
	check(t, bt_ctf_stream_class_set_event_context_type(lane->class, type));
	bt_ctf_object_put_ref(type);
}

static void open_lane(struct trace *t, struct lane *lane)
{
	g_autofree char *name = g_strdup_printf("lane%td", lane - t->lanes);
	int64_t rest = t->wall_offset % NS_PER_S;

	lane->clock = bt_ctf_clock_create(name);
	check(t, bt_ctf_clock_set_is_absolute(lane->clock, true));
	check(t, bt_ctf_clock_set_offset_s(
			 lane->clock, t->wall_offset / NS_PER_S - (rest < 0)));
	check(t, bt_ctf_clock_set_offset(lane->clock,
					 rest < 0 ? rest + NS_PER_S : rest));
	check(t, bt_ctf_writer_add_clock(t->writer, lane->clock));
	lane->class = bt_ctf_stream_class_create(name);
	check(t, bt_ctf_stream_class_set_clock(lane->class, lane->clock));
	set_context_type(t, lane);
	lane->classes =
		g_hash_table_new_full(NULL, NULL, NULL, bt_ctf_object_put_ref);
	lane->text = add_class(t, lane, &text_schema);
	lane->loss = add_class(t, lane, &loss_schema);
	lane->stream = bt_ctf_writer_create_stream(t->writer, lane->class);
	check(t, lane->stream ? 0 : -1);
}

/* Sets the fields of a structure in order, and puts it. */
static void set_fields(struct trace *t, ctf_field *structure,
		       const char *letters, const struct value *values)
{
	for (size_t i = 0; letters[i]; i++) {
		ctf_field *field =
			bt_ctf_field_structure_get_field_by_index(structure, i);
		const struct value *value = &values[i];
		g_autofree char *text =
			letters[i] == 's' ?
				g_utf8_make_valid(value->text ?: "",
						  (gssize)value->length) :
				NULL;

		if (text)
			check(t, bt_ctf_field_string_set_value(field, text));
		else if (type_for(t, letters[i]) == t->number)
			check(t, bt_ctf_field_integer_signed_set_value(
					 field, value->number));
		else
			check(t, bt_ctf_field_integer_unsigned_set_value(
					 field, (uint64_t)value->number));
		bt_ctf_object_put_ref(field);
	}
	bt_ctf_object_put_ref(structure);
}

static void flush(struct trace *t, struct lane *lane)
{
	if (lane->waiting)
		check(t, bt_ctf_stream_flush(lane->stream));
	lane->waiting = 0;
}

static void append(struct trace *t, struct lane *lane,
		   const struct event *event, ctf_event_class *class,
		   const char *letters, const struct value *values)
{
	struct value context[CONTEXT_FIELDS];
	ctf_event *out = bt_ctf_event_create(class);

	check(t, out ? 0 : -1);
	if (t->failed)
		return;
	lane->time = MAX(lane->time, event->time);
	check(t, bt_ctf_clock_set_time(lane->clock, (int64_t)lane->time));
	context_values(event, context);
	set_fields(t, bt_ctf_event_get_stream_event_context(out),
		   context_schema.letters, context);
	set_fields(t, bt_ctf_event_get_payload_field(out), letters, values);
	check(t, bt_ctf_stream_append_event(lane->stream, out));
	bt_ctf_object_put_ref(out);
	if (++lane->waiting == PACKET_EVENTS)
		flush(t, lane);
}

/*
 * A reader finds discarded events by comparing a packet's total with the one before,
 * and places them between the two packets' ends.  So the loss's own event ends one.
 */
static void append_loss(struct trace *t, struct lane *lane,
			const struct event *event)
{
	const struct loss *loss = &event->loss;
	struct value values[LOSS_FIELDS];

	loss_values(loss, values);
	if (!lane->time)
		append(t, lane, event, lane->text, "s", &(struct value){ 0 });
	flush(t, lane);
	bt_ctf_stream_append_discarded_events(lane->stream, loss->count);
	append(t, lane, event, lane->loss, loss_schema.letters, values);
	flush(t, lane);
}

static void add_event(struct trace *t, const struct event *event)
{
	struct lane *lane =
		&t->lanes[(2 * event->source + (event->kind == EVENT_TEXT)) %
			  MAX_LANES];

	t->wall_offset = t->wall_offset ?: event->wall_offset;
	if (!lane->clock)
		open_lane(t, lane);
	if (t->failed)
		return;
	if (event->kind == EVENT_TEXT) {
		append(t, lane, event, lane->text, "s", event->values);
	} else if (event->kind == EVENT_LOSS) {
		append_loss(t, lane, event);
	} else {
		append(t, lane, event, class_for(t, lane, event->class),
		       event->class->format.letters, event->values);
	}
}

static void close_lane(struct trace *t, struct lane *lane)
{
	void *const objects[] = { lane->stream, lane->text, lane->loss,
				  lane->class, lane->clock };

	flush(t, lane);
	g_hash_table_unref(lane->classes);
	for (size_t i = 0; i < G_N_ELEMENTS(objects); i++)
		bt_ctf_object_put_ref(objects[i]);
}

static bool make_folder(const char *folder)
{
	g_autoptr(GDir) dir = NULL;

	if (!g_mkdir_with_parents(folder, 0777))
		dir = g_dir_open(folder, 0, NULL);
	if (!dir)
		warn("cannot make the folder %s", folder);
	else if (g_dir_read_name(dir))
		warnx("%s is not empty; give --ctf a new folder", folder);
	else
		return true;
	return false;
}

/* It waits for the first event, so that bad input leaves nothing behind. */
static bool open_trace(struct trace *t)
{
	t->refused = !make_folder(t->folder);
	t->writer = t->refused ? NULL : bt_ctf_writer_create(t->folder);
	t->failed = !t->writer;
	if (t->failed)
		return false;
	t->number = integer_type(t, true, 10);
	t->unsigned_number = integer_type(t, false, 10);
	t->hex = integer_type(t, false, 16);
	t->string = bt_ctf_field_type_string_create();
	return true;
}

static void close_trace(struct trace *t)
{
	void *const objects[] = { t->number, t->unsigned_number, t->hex,
				  t->string, t->writer };

	for (size_t i = 0; i < MAX_LANES; i++)
		if (t->lanes[i].clock)
			close_lane(t, &t->lanes[i]);
	bt_ctf_writer_flush_metadata(t->writer);
	for (size_t i = 0; i < G_N_ELEMENTS(objects); i++)
		bt_ctf_object_put_ref(objects[i]);
}

static bool take(struct sink *sink, const struct event *event)
{
	struct trace *t = (struct trace *)sink;

	if (is_from_stream(event) && (t->writer || open_trace(t)))
		add_event(t, event);
	return !t->failed;
}

static bool finish(struct sink *sink, bool usable G_GNUC_UNUSED)
{
	g_autofree struct trace *t = (struct trace *)sink;

	if (t->writer)
		close_trace(t);
	if (t->failed && !t->refused)
		warnx("cannot write the trace in %s; check its permissions and the free space",
		      t->folder);
	return !t->failed;
}

struct sink *ctf_trace_writer(const char *folder)
{
	struct trace *t = g_new0(struct trace, 1);

	t->sink = (struct sink){ take, finish };
	t->folder = folder;
	return &t->sink;
}
