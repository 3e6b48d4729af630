// SPDX-License-Identifier: GPL-2.0-or-later
#include "trace_event.h"

#include <err.h>
#include <inttypes.h>
#include <json.h>
#include <string.h>

#include "outlier.h"

/*
 * Each measured task has a track.  An outlier is a slice on it, and whatever
 * held the CPU meanwhile is a slice beneath.  Events are written as they are
 * made, so a long run needs no more memory than a short one.
 */
struct writer {
	struct resolver *resolver;
	FILE *out;
	GHashTable *tracks; /* the thread ids that have been given a name */
	unsigned long events;
};

static void set_text(json_object *object, const char *key, const char *text)
{
	json_object_object_add(object, key, json_object_new_string(text));
}

static void set_number(json_object *object, const char *key, int64_t number)
{
	json_object_object_add(object, key, json_object_new_int64(number));
}

/* The format counts in microseconds; a double would blur the nanoseconds. */
static void set_time(json_object *object, const char *key, int64_t ns)
{
	g_autofree char *digits =
		g_strdup_printf("%" PRId64 ".%03" PRId64, ns / 1000, ns % 1000);

	json_object_object_add(
		object, key,
		json_object_new_double_s((double)ns / 1000, digits));
}

/* The event owns *args, for the caller to fill. */
static json_object *new_event(const struct outlier *outlier, const char *phase,
			      const char *name, json_object **args)
{
	json_object *event = json_object_new_object();

	*args = json_object_new_object();
	set_text(event, "ph", phase);
	set_text(event, "name", name);
	set_number(event, "pid", outlier->tid);
	set_number(event, "tid", outlier->tid);
	json_object_object_add(event, "args", *args);
	return event;
}

static void write_event(struct writer *writer, json_object *event)
{
	fprintf(writer->out, "%s\n%s", writer->events++ ? "," : "",
		json_object_to_json_string_ext(event,
					       JSON_C_TO_STRING_NOSLASHESCAPE));
	json_object_put(event);
}

static void name_track(struct writer *writer, const struct outlier *outlier)
{
	static const char *const kinds[] = { "process_name", "thread_name" };

	if (!g_hash_table_add(writer->tracks, GINT_TO_POINTER(outlier->tid)))
		return;
	for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++) {
		json_object *args;
		json_object *event = new_event(outlier, "M", kinds[i], &args);

		set_text(args, "name", outlier->task);
		write_event(writer, event);
	}
}

static void add_frame(json_object *frames, const char *frame)
{
	g_autofree char *text = g_utf8_make_valid(frame, -1);

	json_object_array_add(frames, json_object_new_string(text));
}

static json_object *stack_frames(struct resolver *resolver,
				 const struct stack *stack)
{
	json_object *frames = json_object_new_array();

	for (size_t i = 0; i < stack->lines->len; i++) {
		const char *line = stack->lines->pdata[i];
		g_autoptr(GPtrArray) mentions =
			resolve_line(resolver, line, strlen(line));
		const struct mention *mention;

		if (!mentions->len) {
			add_frame(frames, line);
			continue;
		}
		mention = mentions->pdata[0];
		for (size_t j = 0; j < mention->frames->len; j++)
			add_frame(frames, mention->frames->pdata[j]);
	}
	return frames;
}

static void write_span(struct writer *writer, const struct outlier *outlier,
		       const struct span *span)
{
	g_autofree char *name = g_strdup_printf(
		"%s%s%s", span->kind, *span->name ? " " : "", span->name);
	json_object *args, *event = new_event(outlier, "X", name, &args);

	set_text(event, "cat", span->kind);
	set_time(event, "ts", outlier->start + span->start);
	set_time(event, "dur", span->length);
	set_number(args, "number", span->number);
	write_event(writer, event);
}

static void write_outlier(const struct outlier *outlier, void *data)
{
	struct writer *writer = data;
	g_autofree char *name =
		g_strdup_printf("outlier %" PRId64, outlier->serial);
	json_object *args, *event = new_event(outlier, "X", name, &args);

	name_track(writer, outlier);
	set_text(event, "cat", "outlier");
	set_time(event, "ts", outlier->start);
	set_time(event, "dur", outlier->length);
	set_number(args, "cpu", outlier->cpu);
	set_number(args, "priority", outlier->priority);
	if (outlier->waker) {
		set_text(args, "woken", outlier->waker);
		set_time(args, "woken at us", outlier->woken_at);
	}
	if (!outlier->complete)
		json_object_object_add(args, "cut off",
				       json_object_new_boolean(true));
	for (size_t i = 0; i < outlier->stacks->len; i++) {
		const struct stack *stack = outlier->stacks->pdata[i];

		json_object_object_add(args, stack->title,
				       stack_frames(writer->resolver, stack));
	}
	write_event(writer, event);

	for (size_t i = 0; i < outlier->spans->len; i++)
		write_span(writer, outlier, outlier->spans->pdata[i]);
}

void write_trace_events(struct input *input, struct resolver *resolver,
			FILE *out)
{
	g_autoptr(GHashTable) tracks = g_hash_table_new(NULL, NULL);
	struct writer writer = { resolver, out, tracks, 0 };

	fputs("{\"displayTimeUnit\":\"ns\",\"traceEvents\":[", out);
	read_outliers(input, write_outlier, &writer);
	fputs("\n]}\n", out);
	if (!writer.events && !input->failed)
		warnx("warning: %s holds no outlier from wakeup-latency.stp",
		      input->name);
}
