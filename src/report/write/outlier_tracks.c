// SPDX-License-Identifier: GPL-2.0-or-later
#include "outlier_tracks.h"

#include <inttypes.h>

/* How many outliers are remembered, for overlaps and for what follows them. */
#define HISTORY 256

struct past_outlier {
	int64_t serial, tid, cpu;
	int64_t from, to; /* what it covers of its CPU's track */
};

/*
 * Each measured task has a track.  An outlier is a slice on it, and whatever
 * held the CPU meanwhile is a slice beneath.  Each CPU's track has those again, and
 * what came before.  Events are written as they are made, so a long run needs no
 * more memory than a short one.
 */
struct outlier_tracks {
	struct trace_file *file;
	GHashTable *tracks; /* the thread ids that have been given a name */
	unsigned long outliers;
	struct past_outlier past[HISTORY];
};

static void name_track(struct outlier_tracks *writer, struct track track,
		       const char *process, const char *thread)
{
	if (g_hash_table_add(writer->tracks, GINT_TO_POINTER(track.tid)))
		write_names(writer->file, track, process, thread);
}

static struct track task_track(int64_t tid)
{
	return (struct track){ tid, tid };
}

static struct track cpu_track(struct outlier_tracks *writer, int64_t cpu)
{
	struct track track = { CPUS_PID, CPUS_PID + 1 + cpu };
	g_autofree char *name = g_strdup_printf("CPU %" PRId64, cpu);

	name_track(writer, track, "CPUs", name);
	return track;
}

static void add_frame(json_object *frames, const char *frame)
{
	g_autofree char *text = g_utf8_make_valid(frame, -1);

	json_object_array_add(frames, json_object_new_string(text));
}

static json_object *stack_frames(const struct titled_stack *stack)
{
	json_object *frames = json_object_new_array();

	for (size_t i = 0; i < stack->lines->len; i++) {
		const struct text_line *line = stack->lines->pdata[i];
		const GPtrArray *source =
			line->mentions->len ?
				g_array_index(line->mentions, struct mention, 0)
					.source :
				NULL;

		if (!source || !source->len)
			add_frame(frames, line->text);
		for (size_t j = 0; source && j < source->len; j++)
			add_frame(frames, source->pdata[j]);
	}
	return frames;
}

static void write_span(struct outlier_tracks *writer, struct track track,
		       const struct span *span, int64_t from, int64_t to)
{
	g_autofree char *name = g_strdup_printf(
		"%s%s%s%s", span->kind, *span->name ? " " : "", span->name,
		span->times ? " (turns added up)" : "");
	json_object *args,
		*event = new_slice(track,
				   track.pid == CPUS_PID ? "cpu" : span->kind,
				   name, from, to, &args);

	set_number(args, "number", span->number);
	if (span->times)
		set_number(args, "turns", span->times);
	write_event(writer->file, event);
}

/* Slices of one track cannot overlap, but outliers on one CPU can. */
static void write_cpu_span(struct outlier_tracks *writer, int64_t cpu,
			   const struct span *span, int64_t from, int64_t to)
{
	while (from < to) {
		int64_t until = to, covered = from;

		for (size_t i = 0; i < HISTORY; i++) {
			const struct past_outlier *past = &writer->past[i];

			if (past->cpu != cpu || past->to <= from)
				continue;
			if (past->from <= from)
				covered = MAX(covered, past->to);
			else
				until = MIN(until, past->from);
		}
		if (covered == from)
			write_span(writer, cpu_track(writer, cpu), span, from,
				   until);
		from = covered == from ? until : covered;
	}
}

/* An arrow joins two slices, so the waker gets one, too short to overlap another. */
static void write_arrow(struct outlier_tracks *writer,
			const struct outlier *outlier)
{
	const struct track ends[] = { cpu_track(writer, outlier->woken_on),
				      task_track(outlier->tid) };
	int64_t from = outlier->start + outlier->woken_at;
	const int64_t times[] = {
		from, MAX(from, outlier->start + outlier->length - 1)
	};
	g_autofree char *name = g_strconcat("wakes ", outlier->task, NULL);
	json_object *args, *event = new_slice(ends[0], "wake-up", name, from,
					      from + 1, &args);

	set_text(args, "waker", outlier->waker);
	write_event(writer->file, event);
	for (size_t i = 0; i < G_N_ELEMENTS(ends); i++) {
		event = new_event(ends[i], i ? "f" : "s", "wake-up", &args);
		set_text(event, "cat", "wake-up");
		set_text(event, "bp", "e");
		set_number(event, "id", (int64_t)writer->outliers + 1);
		set_time(event, "ts", times[i]);
		write_event(writer->file, event);
	}
}

static void write_spans(struct outlier_tracks *writer,
			const struct outlier *outlier)
{
	struct past_outlier past = { outlier->serial, outlier->tid,
				     outlier->cpu, outlier->start,
				     outlier->start + outlier->length };

	for (size_t i = 0; i < outlier->spans->len; i++) {
		const struct span *span = outlier->spans->pdata[i];
		int64_t from = outlier->start + span->start;

		if (span->start >= 0)
			write_span(writer, task_track(outlier->tid), span, from,
				   from + span->length);
		write_cpu_span(writer, outlier->cpu, span, from,
			       from + span->length);
		past.from = MIN(past.from, from);
	}
	if (outlier->waker)
		write_arrow(writer, outlier);
	writer->past[writer->outliers++ % HISTORY] = past;
}

static void write_run(struct outlier_tracks *writer, struct outlier_run run)
{
	for (size_t i = 1; i <= MIN(writer->outliers, HISTORY); i++) {
		const struct past_outlier *past =
			&writer->past[(writer->outliers - i) % HISTORY];
		json_object *args;

		if (past->serial == run.serial) {
			write_event(writer->file,
				    new_slice(task_track(past->tid), "run",
					      "runs", past->to,
					      past->to + run.length, &args));
			return;
		}
	}
}

static void write_outlier(struct outlier_tracks *writer,
			  const struct outlier *outlier)
{
	struct track track = task_track(outlier->tid);
	g_autofree char *name =
		g_strdup_printf("outlier %" PRId64, outlier->serial);
	json_object *args,
		*event = new_slice(track, "outlier", name, outlier->start,
				   outlier->start + outlier->length, &args);

	name_track(writer, track, outlier->task, outlier->task);
	if (outlier->verdict)
		set_text(args, "verdict", outlier->verdict);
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
		const struct titled_stack *stack = outlier->stacks->pdata[i];

		json_object_object_add(args, stack->title, stack_frames(stack));
	}
	write_event(writer->file, event);
	write_spans(writer, outlier);
}

/* The text does not say when. */
static void write_loss(struct outlier_tracks *writer, uint64_t count)
{
	const struct past_outlier *last =
		&writer->past[(writer->outliers - 1) % HISTORY];
	json_object *args, *mark = new_loss(cpu_track(writer, last->cpu), count,
					    last->to, &args);

	set_text(args, "when", "at any time in the session");
	write_event(writer->file, mark);
}

void outlier_tracks_take(struct outlier_tracks *writer,
			 const struct event *event)
{
	if (event->kind == EVENT_OUTLIER)
		write_outlier(writer, event->outlier);
	else if (event->kind == EVENT_RUN)
		write_run(writer, event->run);
	else if (event->kind == EVENT_MISSING && event->missing.hits)
		write_loss(writer, event->missing.hits);
}

struct outlier_tracks *outlier_tracks_new(struct trace_file *file)
{
	struct outlier_tracks *writer = g_new0(struct outlier_tracks, 1);

	writer->file = file;
	writer->tracks = g_hash_table_new(NULL, NULL);
	return writer;
}

void outlier_tracks_free(struct outlier_tracks *writer)
{
	g_hash_table_unref(writer->tracks);
	g_free(writer);
}
