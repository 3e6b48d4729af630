/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Reads saved output, be it text or a binary stream, as events. */
#ifndef REPORT_READ_READ_H
#define REPORT_READ_READ_H

#include "report/events/event.h"

/* What to look for, and the kinds of event that it gives. */
enum reading {
	READ_LINES,    /* EVENT_LINE, then a stream's own */
	READ_OUTLIERS, /* EVENT_OUTLIER and EVENT_RUN, then a stream's own */
	READ_STREAM,   /* only a stream's own, then EVENT_MISSING */
	READ_SESSION,  /* the same from a running one, which may have none */
	READ_STACKS,   /* EVENT_STACK */
	READ_SERIAL,   /* EVENT_SERIAL */
};

/* Where a stack's count stands. */
enum counts {
	COUNTS_AUTO,
	COUNTS_BEFORE,
	COUNTS_AFTER,
	COUNTS_NONE,
};

/*
 * "-" is the standard input.  Finishes the sink.  Reports a failure, which includes
 * input that has nothing of the kind.
 */
bool read_events(const char *path, enum reading reading, enum counts counts,
		 struct sink *sink);

#endif
