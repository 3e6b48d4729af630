/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Reads the outlier timelines that wakeup-latency.stp prints. */
#ifndef REPORT_OUTLIER_H
#define REPORT_OUTLIER_H

#include <glib.h>
#include <stdint.h>

#include "input.h"

/* Every string is valid UTF-8.  Times are in nanoseconds. */

struct span {
	int64_t start, length; /* within the outlier */
	char *kind;	       /* task, irq, vector, softirq or unknown */
	int64_t number;
	char *name;
};

struct stack {
	char *title;
	GPtrArray *lines; /* of strings, innermost first */
};

struct outlier {
	int64_t serial, start, length, tid, priority, cpu;
	char *task;
	char *waker;	  /* NULL if that line is missing */
	int64_t woken_at; /* within the outlier */
	GPtrArray *spans, *stacks;
	bool complete;
};

typedef void outlier_fn(const struct outlier *outlier, void *data);

/* Passes on each outlier; one that is damaged, as far as it goes. */
void read_outliers(struct input *input, outlier_fn *take, void *data);

#endif
