/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The instructions by which control leaves a function for good. */
#ifndef RETURNS_EXITS_H
#define RETURNS_EXITS_H

#include "program.h"

/* As enum dfr_way_out, in runtime/entry/user_returns.c. */
enum way_out {
	OUT_RETURN,
	OUT_JUMP,   /* other code will return for it */
	OUT_BRANCH, /* the same, if the condition holds */
	OUT_MAYBE,  /* the same, unless the jump stays in the function */
};

struct exit {
	uint64_t offset; /* in the file */
	enum way_out way;
	unsigned int condition, popped;
};

/*
 * OFFSET is that of the function's entry.  If there is any doubt about its code, the
 * one exit is a jump at the entry: the whole function then counts as other code.
 */
GArray *exits_find(const struct program *program, uint64_t offset);

#endif
