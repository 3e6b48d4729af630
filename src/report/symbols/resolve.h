/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Finds the source of a place in code. */
#ifndef REPORT_SYMBOLS_RESOLVE_H
#define REPORT_SYMBOLS_RESOLVE_H

#include "kallsyms.h"
#include "library.h"
#include "programs.h"

struct resolver;

/*
 * kallsyms may be NULL.  Unless exact is set, an address inside a function is
 * taken for a return address, and gives the line of the call before it.
 */
struct resolver *resolver_new(struct library *library,
			      struct programs *programs,
			      const struct kallsyms *kallsyms, bool exact);

/* Both set what the resolver owns.  A source that is not found is empty. */
void resolve_source(struct resolver *resolver, struct mention *mention);
void resolve_name(struct resolver *resolver, struct frame *frame,
		  bool is_return);

/* Warns about what could not be resolved, and frees the resolver. */
void resolver_finish(struct resolver *resolver);

#endif
