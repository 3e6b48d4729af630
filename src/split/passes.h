/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the files of the split stage share. */
#ifndef DEFERRED_PASSES_H
#define DEFERRED_PASSES_H

#include "split/split.h"

/* bind.c.  Fills in the placements. */
void bind_handler(struct split *split, bool exact_faults);
/*
 * place.c.  The operands are placed, and at has their least level and what they
 * hold.  If exact_fault, a fault is worth knowing of at the hit.
 */
void place_operation(const struct split *split, const struct op *op,
		     struct placement *at, bool exact_fault);
/* check.c.  May fail(). */
void check_placements(const struct split *split);
/* needs.c.  Fills in the duties, from those that are set already. */
void find_needs(struct split *split);
/* filter.c */
void find_keeps(struct split *split);

/*
 * levels.c.  The present level of each local, and copies for the ways through
 * an operation.
 */
struct locals {
	struct unit *unit;
	unsigned char *levels;	       /* by local */
	struct list **assigned;	       /* by operation, once asked */
	const struct list **listed_in; /* by local */
};

struct levels {
	const struct list *variables;
	unsigned char saved[];
};

struct locals new_locals(const struct ir *ir);
const struct list *assigned_in(struct locals *locals, const struct op *op);
struct levels *save_levels(struct locals *locals, const struct op *op);
void restore_levels(struct locals *locals, const struct levels *levels);
/* Each keeps the lesser of the saved and the present level, on its own side. */
bool lower_saved(const struct locals *locals, struct levels *levels);
void lower_present(struct locals *locals, const struct levels *levels);
void cap_levels(struct locals *locals, const struct list *variables,
		enum level cap);

/* doubts.c.  A list is never changed, so two ways may share one. */
const struct doubt *with_doubt(struct unit *unit, const struct doubt *list,
			       struct doubt doubt);
const struct doubt *with_doubts(struct unit *unit, const struct doubt *list,
				const struct doubt *more);
const struct doubt *doubts_after(struct unit *unit, const struct doubt *list,
				 const struct op *ended);
const struct doubt *gravest(const struct doubt *list);

#endif
