/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A slow wake-up, as wakeup-latency.stp tells of it. */
#ifndef REPORT_EVENTS_OUTLIER_H
#define REPORT_EVENTS_OUTLIER_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/* Every string is valid UTF-8.  Times are in nanoseconds. */

struct span {
	int64_t start,
		length; /* from the outlier's start; negative before it */
	char *kind;	/* task, irq, vector, softirq or unknown */
	int64_t number;
	char *name;
	int64_t times; /* how many turns were added up in it, or 0 */
};

struct titled_stack {
	char *title;
	GPtrArray *lines; /* of struct text_line, innermost first */
};

struct outlier {
	int64_t serial, start, length, tid, priority, cpu;
	char *task;
	char *verdict;	  /* NULL if that line is missing */
	char *waker;	  /* likewise */
	int64_t woken_at; /* within the outlier */
	int64_t woken_on;
	GPtrArray *spans, *stacks;
	bool complete;
};

/* The task of an earlier outlier has left its CPU again. */
struct outlier_run {
	int64_t serial, length;
};

#endif
