/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Finds the backtraces in saved output, each with its heading and its count. */
#ifndef REPORT_BACKTRACE_H
#define REPORT_BACKTRACE_H

#include "frame.h"
#include "input.h"

/* Where a stack's count stands. */
enum counts {
	COUNTS_AUTO,
	COUNTS_BEFORE,
	COUNTS_AFTER,
	COUNTS_NONE,
};

struct backtrace {
	char *heading;	   /* may be NULL */
	GPtrArray *frames; /* of struct frame, innermost first */
	uint64_t count;
};

typedef void backtrace_fn(const struct backtrace *backtrace, void *data);

/* Reports a failure, which includes input with no backtrace. */
bool read_backtraces(struct input *input, enum counts counts,
		     backtrace_fn *take, void *data);

#endif
