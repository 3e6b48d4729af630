// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Each event is a mark on its thread's track, or else on its CPU's.  A return that
 * finds its entry on the same track adds a slice from one to the other.
 */
#include <inttypes.h>
#include <string.h>

#include "outlier_tracks.h"
#include "write.h"

/* These keep the memory flat.  Beyond them, the oldest entries get no slice. */
#define MAX_DEPTH 64
#define MAX_THREADS 16384

struct call {
	GQuark name;
	int64_t time;
};

struct thread {
	struct track track;
	char *name;
	unsigned long losses; /* the timeline's, when its calls were noted */
	struct call last;     /* a handler's later prints are the same hit */
	unsigned int depth;
	struct call calls[MAX_DEPTH];
};

struct timeline {
	struct sink sink;
	struct trace_file file;
	struct outlier_tracks *outliers;
	GString *text;
	bool has_clock;
	GHashTable *threads; /* by track.tid */
	unsigned long losses;
};

static void thread_free(void *data)
{
	struct thread *thread = data;

	g_free(thread->name);
	g_free(thread);
}

/* The idle tasks all have the id 0, so they go by their CPUs. */
static struct thread *thread_of(struct timeline *t, const struct event *event)
{
	bool own = event->task.name.text && event->task.tid;
	int32_t cpu = (int32_t)event->cpu;
	struct track track = { CPUS_PID, (int64_t)CPUS_PID + 2 + cpu };
	g_autofree char *name = own	? valid_text(&event->task.name) :
				cpu < 0 ? g_strdup("any CPU") :
					  g_strdup_printf("CPU %" PRId32, cpu);
	struct thread *thread;
	bool leads;

	if (own)
		track = (struct track){ event->task.pid, event->task.tid };
	thread = g_hash_table_lookup(t->threads, &track.tid);
	if (thread && thread->track.pid == track.pid &&
	    !strcmp(thread->name, name))
		return thread;
	if (!thread) {
		if (g_hash_table_size(t->threads) == MAX_THREADS)
			g_hash_table_remove_all(t->threads);
		thread = g_new0(struct thread, 1);
		thread->track = track;
		g_hash_table_insert(t->threads, &thread->track.tid, thread);
	}
	thread->track.pid = track.pid;
	g_free(thread->name);
	thread->name = g_strdup(name);
	leads = track.pid == track.tid ||
		!g_hash_table_contains(t->threads, &track.pid);
	write_names(&t->file, track, !own ? "CPUs" : leads ? name : NULL, name);
	return thread;
}

/* Viewers reckon in doubles, and subtract. */
static int64_t time_of(uint64_t ns)
{
	return (int64_t)(ns & (UINT64_MAX >> 2));
}

static json_object *new_mark(struct timeline *t, const struct event *event,
			     const char *name, json_object **args)
{
	json_object *mark =
		new_event(thread_of(t, event)->track, "I", name, args);

	set_text(mark, "cat", "print");
	set_text(mark, "s", "t");
	set_time(mark, "ts", time_of(event->time));
	return mark;
}

static void set_arguments(json_object *args, const struct event *event)
{
	const struct class *class = event->class;

	for (unsigned int i = 0; i < class->format.count; i++) {
		const struct value *value = &event->values[i];
		char hex[sizeof("0x") + 16];

		if (value->text) {
			set_string(args, class->names[i], value);
		} else if (strchr("xXp", class->format.letters[i])) {
			g_snprintf(hex, sizeof(hex), "0x%" PRIx64,
				   (uint64_t)value->number);
			set_text(args, class->names[i], hex);
		} else if (strchr("uo", class->format.letters[i])) {
			set_unsigned(args, class->names[i], value->number);
		} else {
			set_number(args, class->names[i], value->number);
		}
	}
}

static void enter(struct thread *thread, struct call call)
{
	if (thread->depth == MAX_DEPTH)
		memmove(thread->calls, thread->calls + 1,
			--thread->depth * sizeof(call));
	thread->calls[thread->depth++] = call;
}

static void leave(struct timeline *t, struct thread *thread, struct call call,
		  const struct event *event)
{
	for (unsigned int i = thread->depth; i--;) {
		json_object *args, *slice;

		if (thread->calls[i].name != call.name)
			continue;
		slice = new_slice(thread->track, "call",
				  g_quark_to_string(call.name),
				  MIN(thread->calls[i].time, call.time),
				  call.time, &args);
		set_arguments(args, event);
		write_event(&t->file, slice);
		thread->depth = i;
		return;
	}
}

static void pair_up(struct timeline *t, const struct event *event)
{
	struct call call = { event->class->call, time_of(event->time) };
	struct thread *thread = thread_of(t, event);

	/* A lost return would leave its entry to the next. */
	if (thread->losses != t->losses)
		thread->depth = 0;
	thread->losses = t->losses;
	if (thread->last.name == call.name && thread->last.time == call.time)
		return;
	thread->last = call;
	if (event->class->phase == PHASE_ENTRY)
		enter(thread, call);
	else
		leave(t, thread, call, event);
}

static void write_print(struct timeline *t, const struct event *event)
{
	const struct class *class = event->class;
	bool returns = class->phase == PHASE_RETURN && class->returns;
	g_autofree char *name =
		g_strconcat(class->title, returns ? " returns" : "", NULL);
	json_object *args, *mark = new_mark(t, event, name, &args);

	set_arguments(args, event);
	event_text(event, t->text);
	/* No argument's name has a space. */
	set_string(args, "as printed",
		   &(struct value){ .text = t->text->str,
				    .length = t->text->len });
	set_number(args, "on CPU", event->cpu);
	write_event(&t->file, mark);
	if (class->phase)
		pair_up(t, event);
}

static void write_text(struct timeline *t, const struct event *event)
{
	json_object *args, *mark = new_mark(t, event, "text", &args);

	set_string(args, "as printed", &event->values[0]);
	write_event(&t->file, mark);
}

static void write_loss(struct timeline *t, const struct event *event)
{
	const struct loss *loss = &event->loss;
	json_object *args,
		*mark = new_loss(thread_of(t, event)->track, loss->count,
				 time_of(event->time), &args);

	set_string(args, "cause", &loss->cause);
	set_string(args, "probe", &loss->probe);
	set_time(args, "over us", time_of(loss->duration));
	write_event(&t->file, mark);
	t->losses++;
}

static void write_clock(struct timeline *t, const struct event *event)
{
	g_autofree char *offset =
		g_strdup_printf("%" PRId64, event->wall_offset);
	json_object *args, *note = new_event((struct track){ CPUS_PID, 0 }, "M",
					     "wall_clock", &args);

	set_text(args, "ns since 1970 at time 0", offset);
	write_event(&t->file, note);
}

static bool take(struct sink *sink, const struct event *event)
{
	struct timeline *t = (struct timeline *)sink;

	if (is_from_stream(event) && !t->has_clock) {
		write_clock(t, event);
		t->has_clock = true;
	}
	if (event->kind == EVENT_PRINT)
		write_print(t, event);
	else if (event->kind == EVENT_TEXT)
		write_text(t, event);
	else if (event->kind == EVENT_LOSS)
		write_loss(t, event);
	else
		outlier_tracks_take(t->outliers, event);
	return !ferror(t->file.out);
}

static bool finish(struct sink *sink, bool usable G_GNUC_UNUSED)
{
	g_autofree struct timeline *t = (struct timeline *)sink;

	end_trace(&t->file);
	outlier_tracks_free(t->outliers);
	g_string_free(t->text, true);
	g_hash_table_unref(t->threads);
	return true;
}

struct sink *timeline_writer(FILE *out)
{
	struct timeline *t = g_new(struct timeline, 1);

	*t = (struct timeline){
		.sink = { take, finish },
		.file.out = out,
		.outliers = outlier_tracks_new(&t->file),
		.text = g_string_new(NULL),
		.threads = g_hash_table_new_full(g_int64_hash, g_int64_equal,
						 NULL, thread_free),
	};
	return &t->sink;
}
