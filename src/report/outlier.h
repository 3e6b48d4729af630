/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Reads the outlier timelines that wakeup-latency.stp prints. */
#ifndef REPORT_OUTLIER_H
#define REPORT_OUTLIER_H

#include <glib.h>
#include <stdint.h>

#include "input.h"

/* Every string is valid UTF-8.  Times are in nanoseconds. */

struct span {
	int64_t start,
		length; /* from the outlier's start; negative before it */
	char *kind;	/* task, irq, vector, softirq or unknown */
	int64_t number;
	char *name;
	int64_t times; /* how many turns were added up in it, or 0 */
};

struct stack {
	char *title;
	GPtrArray *lines; /* of strings, innermost first */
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

struct outlier_reader {
	/* Gets each outlier; one that is damaged, as far as it goes. */
	void (*take)(const struct outlier *outlier, void *data);
	/* The task of an earlier outlier has left its CPU again. */
	void (*ran)(int64_t serial, int64_t length, void *data);
	void *data;
};

void read_outliers(struct input *input, const struct outlier_reader *reader);

#endif
