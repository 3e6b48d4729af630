/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Has Brendan Gregg's flamegraph.pl draw folded stacks. */
#ifndef REPORT_FLAMEGRAPH_H
#define REPORT_FLAMEGRAPH_H

#include <glib.h>
#include <stdbool.h>

/* Returns its path, to g_free().  Reports a failure, and returns NULL. */
char *flamegraph_renderer(void);

/* lines are fold()'s; "-" is the standard output.  Reports a failure. */
bool flamegraph_write(const char *renderer, const char *title,
		      const GPtrArray *lines, const char *path);

#endif
