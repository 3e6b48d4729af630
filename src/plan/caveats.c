// SPDX-License-Identifier: GPL-2.0-or-later
/* The ways in which deferring changes a handler, whatever else the script has. */
#include "plan/planning.h"

void add_caveat(struct unit *unit, struct list *caveats, struct caveat caveat)
{
	struct caveat *added = NEW(unit, struct caveat);

	*added = caveat;
	list_add(unit, caveats, added);
}

static void note(struct plan *plan, const struct op *op, const char *warning,
		 const char *reason, enum obstacle obstacle)
{
	/* A timer must keep its place in the queue, and has no hit to stray from. */
	if (plan->leaf->families == F_TIMER)
		reason = NULL;
	add_caveat(plan->instance->unit, &plan->caveats,
		   (struct caveat){ blame_of(op), warning, reason, obstacle });
}

static void note_change(struct plan *plan, const struct op *op,
			const char *warning)
{
	note(plan, op, warning, warning, O_MEANING);
}

static void note_risk(struct plan *plan, const struct op *op)
{
	const struct placement *at = placement_of(plan->split, op);
	struct unit *unit = plan->instance->unit;
	const char *name = describe(unit, op->node);

	note_change(
		plan, op,
		at->doubt->kind == DOUBT_FATAL ?
			unit_printf(
				unit,
				"%s runs at the hit, but only the body can tell whether line %u fails first, so it may run at a hit that inline would not have taken so far; move it before that line",
				name, at->doubt->cause->line) :
			unit_printf(
				unit,
				"%s hands its argument to C that cannot be judged, at hits that inline would not have taken past line %u; guard it with values from the hit",
				name, at->doubt->cause->line));
}

static void note_loss(struct plan *plan, const struct op *op)
{
	const struct estimate *estimate = &plan->estimate;
	struct unit *unit = plan->instance->unit;
	const char *text = unit_printf(
		unit,
		"%s is hoisted past the guard at line %u, which only the body can test, so a hit that the guard turns away costs about %u instructions, against %u inline; guard it with values from the hit, or leave this probe inline",
		describe(unit, op->node),
		placement_of(plan->split, op)->doubt->cause->line,
		estimate->worst_deferred, estimate->worst_undeferred);

	note(plan, op, text, text, O_COST);
}

/* True if that says enough of the operands too. */
static bool note_at_hit(struct plan *plan, const struct op *op)
{
	const struct placement *at = placement_of(plan->split, op);

	if (judge_speculation(plan->split, op) == SPEC_RISKY)
		note_risk(plan, op);
	if (op == plan->estimate.culprit ||
	    !(at->own_effects & (E_MEMORY | E_USER)) || !at->doubt ||
	    at->doubt->kind != DOUBT_GUARD)
		return op == plan->estimate.culprit;
	note(plan, op,
	     unit_printf(
		     plan->instance->unit,
		     "this read is hoisted past the guard at line %u, which only the body can test, so it is made at every hit; a fault is raised only if the body gets here",
		     at->doubt->cause->line),
	     NULL, O_COST);
	return true;
}

static void note_in_body(struct plan *plan, const struct op *op)
{
	struct unit *unit = plan->instance->unit;

	if (placement_of(plan->split, op)->home == HOME_LATE)
		note(plan, op,
		     op->node->kind == N_PRINT ?
			     "timing skew: this memory is read late, in the body, as some argument of the format is not known at the hit; it may have changed by then (print it by a call of its own, or write @late() to accept that)" :
			     "timing skew: this memory is read late, in the body, as its address is not known at the hit; it may have changed by then (write @late() to accept that)",
		     "this read of memory would be late, as its address is known only in the body",
		     O_MEANING);
	if (op->effects & E_STAMPED)
		note_change(
			plan, op,
			unit_printf(
				unit,
				"%s runs in the body, so its line carries the worker's task, CPU and time, not the hit's; put the hit's in the text, and write @late() to accept that",
				describe(unit, op->node)));
}

static void find(struct plan *plan, const struct op *op, bool said)
{
	const struct op *operand;

	if (placement_of(plan->split, op)->home == HOME_HIT) {
		if (!said || judge_speculation(plan->split, op) == SPEC_RISKY)
			said |= note_at_hit(plan, op);
	} else if (op->kind == OP_APPLY && !op->apply.late &&
		   slot_of(plan, op)->used) {
		note_in_body(plan, op);
	}
	each(operand, op->operands)
		find(plan, operand, said);
}

/* Nothing says that such C gives the same at each call. */
static bool calls_own_c(const struct plan *plan, const struct node *node)
{
	const struct declaration *function;
	struct list functions;

	if (node->kind != N_CALL)
		return node->kind == N_EMBEDDED &&
		       node->file->origin == FROM_USER;
	functions = callees(plan->instance->library, node);
	each(function, functions)
		if (function->file->origin == FROM_USER &&
		    function->body->kind == N_EMBEDDED)
			return true;
	return false;
}

/* loop is the innermost around op whose parts the half runs once each. */
static void find_frozen(struct plan *plan, const struct op *op,
			const struct op *loop, bool tested)
{
	const struct op *operand;

	if (loop && op->kind == OP_APPLY && !op->apply.late &&
	    ((tested && loop->loop.test && (op->effects & E_CLOCK)) ||
	     (placement_of(plan->split, op)->home == HOME_HIT &&
	      calls_own_c(plan, op->node))))
		note_change(
			plan, op,
			unit_printf(
				plan->instance->unit,
				"%s is evaluated once, at the hit, as only the body can follow the loop at line %u, so it gives the same at every turn; call it before the loop, or wrap it in @late()",
				describe(plan->instance->unit, op->node),
				blame_of(loop)->line));
	each(operand, op->operands) {
		bool enters = op->kind == OP_LOOP &&
			      placement_of(plan->split, op)->unfollowed &&
			      operand != op->loop.start &&
			      operand != op->loop.limit;

		find_frozen(plan, operand, enters ? op : loop,
			    tested || op->kind == OP_TEST);
	}
}

void find_caveats(struct plan *plan)
{
	static const char overrun[] =
		"only the body can tell when to leave this loop, so the reads of all its turns are hoisted, and may fill the record; end it by values from the hit, or leave this probe inline";

	find(plan, plan->ir->root, false);
	find_frozen(plan, plan->ir->root, NULL, false);
	if (plan->overrun)
		note(plan, plan->overrun, overrun, overrun, O_COST);
	if (plan->estimate.culprit)
		note_loss(plan, plan->estimate.culprit);
}
