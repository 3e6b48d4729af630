// SPDX-License-Identifier: GPL-2.0-or-later
#include "trace_json.h"

#include <glib.h>
#include <inttypes.h>

#define OPENING "{\"displayTimeUnit\":\"ns\",\"traceEvents\":["

void set_text(json_object *object, const char *key, const char *text)
{
	json_object_object_add(object, key, json_object_new_string(text));
}

char *valid_text(const struct value *value)
{
	return g_utf8_make_valid(value->text, (gssize)value->length);
}

void set_string(json_object *object, const char *key, const struct value *value)
{
	g_autofree char *text = valid_text(value);

	set_text(object, key, text);
}

void set_number(json_object *object, const char *key, int64_t number)
{
	json_object_object_add(object, key, json_object_new_int64(number));
}

void set_unsigned(json_object *object, const char *key, uint64_t number)
{
	json_object_object_add(object, key, json_object_new_uint64(number));
}

/* The format counts in microseconds; a double would blur the nanoseconds. */
void set_time(json_object *object, const char *key, int64_t ns)
{
	g_autofree char *digits =
		g_strdup_printf("%s%" PRId64 ".%03" PRId64, ns < 0 ? "-" : "",
				imaxabs(ns) / 1000, imaxabs(ns) % 1000);

	json_object_object_add(
		object, key,
		json_object_new_double_s((double)ns / 1000, digits));
}

json_object *new_event(struct track track, const char *phase, const char *name,
		       json_object **args)
{
	json_object *event = json_object_new_object();

	*args = json_object_new_object();
	set_text(event, "ph", phase);
	set_text(event, "name", name);
	set_number(event, "pid", track.pid);
	set_number(event, "tid", track.tid);
	json_object_object_add(event, "args", *args);
	return event;
}

json_object *new_slice(struct track track, const char *category,
		       const char *name, int64_t from, int64_t to,
		       json_object **args)
{
	json_object *event = new_event(track, "X", name, args);

	set_text(event, "cat", category);
	set_time(event, "ts", from);
	set_time(event, "dur", to - from);
	return event;
}

json_object *new_loss(struct track track, uint64_t count, int64_t time,
		      json_object **args)
{
	g_autofree char *name = g_strdup_printf("%" PRIu64 " hits lost", count);
	json_object *event = new_event(track, "I", name, args);

	set_text(event, "cat", "loss");
	set_text(event, "s", "g");
	set_time(event, "ts", time);
	set_unsigned(*args, "count", count);
	return event;
}

void write_event(struct trace_file *file, json_object *event)
{
	fprintf(file->out, "%s\n%s", file->events++ ? "," : OPENING,
		json_object_to_json_string_ext(event,
					       JSON_C_TO_STRING_NOSLASHESCAPE));
	json_object_put(event);
}

void write_names(struct trace_file *file, struct track track,
		 const char *process, const char *thread)
{
	const char *const names[][2] = { { "process_name", process },
					 { "thread_name", thread } };

	for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
		json_object *args, *event;

		if (!names[i][1])
			continue;
		event = new_event(track, "M", names[i][0], &args);
		set_text(args, "name", names[i][1]);
		write_event(file, event);
	}
}

void end_trace(struct trace_file *file)
{
	if (file->events)
		fputs("\n]}\n", file->out);
}
