// SPDX-License-Identifier: GPL-2.0-or-later
/* Decides in which half one operation is done, given its operands. */
#include "split/passes.h"

#define E_READS (E_VOLATILE | E_SNAPSHOT | E_CLOCK)

static bool is_late(const struct op *op)
{
	return op->kind == OP_APPLY && op->apply.late;
}

/* What suits either half acts as a read wherever the half can do it. */
static unsigned int effects_here(const struct op *op,
				 const struct placement *at)
{
	bool known = at->level != LATE && !is_late(op);
	bool sure = !at->doubt || at->doubt->kind == DOUBT_FATAL;
	unsigned int effects = op->effects;

	/* printf("%m") reads and prints in one go, so the half does both. */
	if (op->node->kind == N_PRINT && (effects & E_OUTPUT) &&
	    (effects & E_VOLATILE) && known)
		return (effects & ~(unsigned int)E_OUTPUT) | E_PRINTS_HIT |
		       E_TEE;
	if ((effects & E_TYPED) && known)
		return E_CONTEXT;
	if (effects & E_STAMPED)
		effects |= known && sure && !(effects & E_BODY_ONLY) ?
				   E_HIT_ACTION :
				   E_OUTPUT;
	return effects & E_READS ? effects & ~(unsigned int)E_RAISES : effects;
}

/*
 * Besides reads, what only checks its arguments: it is a guard, which the half
 * should obey too.
 */
static bool wants_hit(const struct op *op, unsigned int effects,
		      bool exact_fault)
{
	if (effects & E_READS)
		return true;
	if (op->kind != OP_APPLY || (effects & E_CARRIED))
		return false;
	if (effects & E_RAISES)
		return !(effects & E_COSTLY);
	return exact_fault && (effects & E_FAIL) && !(effects & E_COSTLY);
}

static bool can_run_at_hit(const struct op *op, const struct placement *at,
			   unsigned int effects)
{
	if ((effects & (E_BODY_ONLY | E_NEITHER)) || at->level == LATE)
		return false;
	if (!is_late(op))
		return true;
	/* Under @late the context is still the hit's, but user_*() must not be. */
	if (op->node->kind == N_CALL &&
	    g_str_has_prefix(op->node->text, "user_") && (effects & E_USER))
		return false;
	return (effects & E_HIT_ONLY) ||
	       !(effects & (E_MEMORY | E_USER | E_CLOCK));
}

static void place_at_hit(const struct op *op, struct placement *at)
{
	at->home = HOME_HIT;
	/* What its plain operands may raise is raised at the hit too. */
	if (!(at->holds & H_UNCLEAN))
		at->holds &= ~(unsigned int)H_KEEP;
	at->holds |= H_READ;
	if (at->own_effects & E_PRINTS_HIT)
		at->holds |= H_KEEP | H_UNCLEAN;
	/* The record holds the raw material; only the body makes text of it. */
	if (op->apply.pair) {
		at->level = LATE;
		at->holds |= H_UNCLEAN;
	}
}

static void place_in_body(const struct split *split, const struct op *op,
			  struct placement *at)
{
	unsigned int effects = at->own_effects;

	if (effects & (E_MEMORY | E_USER)) {
		at->home = HOME_LATE;
		at->prefetch =
			is_late(op) && (effects & E_USER) &&
			op->apply.address &&
			placement_of(split, op->apply.address)->level != LATE;
	}
	if (effects & (E_READS | E_BODY_ONLY | E_CARRIED | E_NEITHER))
		at->level = LATE;
	else if (effects & E_COSTLY)
		at->level = MIN(at->level, COSTLY);
	if (effects & (E_GLOBAL_WRITE | E_OUTPUT | E_FAIL | E_IMPURE))
		at->holds |= H_KEEP;
}

void place_operation(const struct split *split, const struct op *op,
		     struct placement *at, bool exact_fault)
{
	bool applies = op->kind == OP_APPLY;

	if (applies && op->apply.is_snapshot) {
		at->home = HOME_SNAPSHOT;
		return;
	}
	if (applies && op->apply.unevaluated)
		at->level = CHEAP;
	at->own_effects = effects_here(op, at);
	at->effects |= at->own_effects;
	at->prefetch = false;
	if ((applies && op->apply.whole) ||
	    (wants_hit(op, at->own_effects, exact_fault) &&
	     can_run_at_hit(op, at, at->own_effects)))
		place_at_hit(op, at);
	else
		place_in_body(split, op, at);
}
