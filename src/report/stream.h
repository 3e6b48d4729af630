/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The events of a binary stream, one at a time. */
#ifndef REPORT_STREAM_H
#define REPORT_STREAM_H

#include <stdio.h>

#include "classes.h"

enum event_kind {
	EVENT_PRINT, /* by a body */
	EVENT_TEXT,  /* by an inline probe; values[0] has it */
	EVENT_LOSS,
};

struct task {
	int64_t pid, tid;
	struct value name; /* with no text if the event has no task */
};

struct loss {
	struct value probe, point, cause;
	uint64_t count, duration;
};

/* It lasts until the next is read. */
struct event {
	enum event_kind kind;
	unsigned int source; /* the CPU that sent it */
	uint64_t time;	     /* ns on the stream's clock */
	int64_t wall_offset; /* add this for ns since 1970 */
	int64_t cpu;	     /* -1 if it is not known */
	struct task task;
	const struct class *class;
	struct value values[MAX_ARGUMENTS];
	struct loss loss;
};

struct stream;

/* The file and its name must outlive the result.  offset bytes have been read. */
struct stream *stream_new(FILE *file, const char *name, uint64_t offset);
/* NULL at the end, once what was lost, cut or damaged has been reported. */
const struct event *stream_next(struct stream *stream);
/* What the script would have printed for the current event. */
const GString *stream_text(struct stream *stream);
/* True if the next event has been read from the file already. */
bool stream_is_ahead(const struct stream *stream);
/* Once it has ended: the hits that it says were lost, and whether it is all there. */
uint64_t stream_lost(const struct stream *stream);
bool stream_is_whole(const struct stream *stream);
/* False if the stream was damaged, or had no event. */
bool stream_free(struct stream *stream);

#endif
