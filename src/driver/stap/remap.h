/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Turns places in the rewritten script into places in the user's text. */
#ifndef DRIVER_REMAP_H
#define DRIVER_REMAP_H

#include "translate.h"

struct remap;

struct remap *remap_new(const struct translation *translation,
			const char *output_name, const char *script_name);
void remap_free(struct remap *remap);

/* Tells whether a line of stap's may point into the rewritten script. */
bool remap_concerns(const struct remap *remap, const char *line);

/*
 * Rewrites a line of stap's and, unless they are NULL, the source line and the
 * caret that it printed below.  Gives false if the place is one that the
 * translator made up, with no counterpart in the user's text.
 */
bool remap_message(const struct remap *remap, GString *line, GString *source,
		   GString *caret);

#endif
