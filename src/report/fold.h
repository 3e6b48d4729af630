/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Folded stacks: each distinct stack once, as "outer;inner COUNT". */
#ifndef REPORT_FOLD_H
#define REPORT_FOLD_H

#include "backtrace.h"
#include "kallsyms.h"
#include "programs.h"

struct fold_options {
	enum counts counts;
	bool headings;
	bool exact;			 /* as for resolver_new() */
	const struct kallsyms *kallsyms; /* may be NULL */
	struct programs *programs;
};

/*
 * Returns the lines in order, as printable UTF-8 with no newline.  Reports a
 * failure, and returns NULL.
 */
GPtrArray *fold(struct input *input, const struct fold_options *options);

#endif
