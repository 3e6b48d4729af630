/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Finds the mentions of code in a line of text, and their source. */
#ifndef REPORT_RESOLVE_H
#define REPORT_RESOLVE_H

#include <glib.h>
#include <stdbool.h>

#include "kallsyms.h"
#include "library.h"
#include "programs.h"

struct resolver;

struct mention {
	char *text;	   /* as it stands in the line */
	GPtrArray *frames; /* of strings, innermost first; never empty */
};

/*
 * kallsyms may be NULL.  Unless exact is set, an address inside a function is
 * taken for a return address, and gives the line of the call before it.
 */
struct resolver *resolver_new(struct library *library,
			      struct programs *programs,
			      const struct kallsyms *kallsyms, bool exact);

/* Returns a struct mention for each that could be resolved, in order. */
GPtrArray *resolve_line(struct resolver *resolver, const char *line,
			size_t length);

/* Warns about what could not be resolved, and frees the resolver. */
void resolver_finish(struct resolver *resolver);

#endif
