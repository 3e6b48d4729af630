/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Stacks, added up.  Memory follows the number of distinct ones. */
#ifndef REPORT_WRITE_PROFILE_H
#define REPORT_WRITE_PROFILE_H

#include "report/events/event.h"

/* Every string in a profile is printable UTF-8. */
struct function {
	char *name;
	char *file; /* the program, library or module; "" if it is not known */
};

struct sample {
	uint64_t count;
	const struct function *heading; /* with only a name; may be NULL */
	size_t depth;
	const struct function *frames[]; /* outermost first */
};

struct profile {
	GPtrArray *samples; /* in the order of their first stacks */
	uint64_t total;
	bool overflowed;
	const char *unit;	/* as a stack's */
	const char *other_unit; /* set if the stacks do not agree */
	struct missing missing;

	GHashTable *by_frames;
	GHashTable *functions; /* by name and file, as they were recorded */
};

struct profile *profile_new(void);
void profile_add(struct profile *profile, const struct stack *stack,
		 bool with_heading);
void profile_free(struct profile *profile);

/* From the bottom: the heading, if there is one, then the frames.  Then NULL. */
const char *sample_name(const struct sample *sample, size_t level);

/* A sentence on what the profile lacks, to g_free(); or NULL. */
char *profile_caveat(const struct profile *profile);

#endif
