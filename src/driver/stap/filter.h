/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Passes on what stap writes to stderr, as if it had read the user's text. */
#ifndef DRIVER_FILTER_H
#define DRIVER_FILTER_H

#include "remap.h"

struct filter_rules {
	const struct remap *remap; /* NULL if the script was not rewritten */
	GHashTable *renames;	   /* text to replace, wherever it stands */
	bool fatal_warnings;	   /* -W, which stap was not given */
	bool hide_run;		   /* stap's pass 5 is not the real run */
	const char *advice;	   /* for when pass 2 fails, or NULL */
	/* Gives the cause of that failure from the messages so far, or NULL. */
	const char *(*explain)(const char *messages);
	GString *transcript; /* gets what is shown before pass 5 */
};

struct filter;

struct filter *filter_new(const struct filter_rules *rules);
void filter_free(struct filter *filter);

void filter_feed(struct filter *filter, const char *bytes, size_t length);

/* Tells whether text is held back for the rest of its message. */
bool filter_waiting(const struct filter *filter);

void filter_flush(struct filter *filter);

/* Tells whether a warning has been shown that -W makes fatal. */
bool filter_vetoes(const struct filter *filter);

#endif
