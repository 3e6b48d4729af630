// SPDX-License-Identifier: GPL-2.0-or-later
/* The ways in which deferring changes a handler, whatever else the script has. */
#include "plan/planning.h"

void add_caveat(struct unit *unit, struct list *caveats, struct caveat caveat)
{
	struct caveat *added = NEW(unit, struct caveat);

	*added = caveat;
	list_add(unit, caveats, added);
}

static const struct caveat *first_in(const struct list *caveats,
				     enum obstacle obstacle)
{
	const struct caveat *caveat;

	each(caveat, *caveats)
		if (caveat->obstacle == obstacle)
			return caveat;
	return NULL;
}

const struct caveat *first_caveat(const struct probe_decision *decision,
				  enum obstacle obstacle)
{
	const struct plan *plan;

	each(plan, decision->plans)
		if (first_in(&plan->caveats, obstacle))
			return first_in(&plan->caveats, obstacle);
	return first_in(&decision->caveats, obstacle);
}

/* A tick holds up no code, and stands in no relation to what the memory holds. */
static bool is_tick(const struct plan *plan)
{
	return plan->leaf->families == F_TIMER;
}

static void note(struct plan *plan, const struct op *op, enum obstacle obstacle,
		 const char *change, const char *remedy)
{
	add_caveat(plan->instance->unit, &plan->caveats,
		   (struct caveat){ .place = blame_of(op),
				    .obstacle = obstacle,
				    .change = change,
				    .remedy = remedy });
}

static void note_risk(struct plan *plan, const struct op *op)
{
	const struct doubt *doubt = placement_of(plan->split, op)->doubt;
	struct unit *unit = plan->instance->unit;
	const char *name = describe(unit, op->node);

	if (doubt->kind == DOUBT_FATAL)
		note(plan, op, O_MEANING,
		     unit_printf(
			     unit,
			     "%s runs at the hit, but only the body can tell whether line %u fails first, so it may run at a hit that inline would not have taken so far",
			     name, doubt->cause->line),
		     "move it before that line, " OR_ACCEPT_LAG);
	else
		note(plan, op, O_MEANING,
		     unit_printf(
			     unit,
			     "%s hands its argument to C that cannot be judged, at hits that inline would not have taken past line %u",
			     name, doubt->cause->line),
		     "guard it with values from the hit, " OR_ACCEPT_LAG);
}

static void note_costs(struct plan *plan)
{
	const struct estimate *estimate = &plan->estimate;
	const struct op *culprit = estimate->culprit;
	struct unit *unit = plan->instance->unit;

	if (plan->overrun)
		note(plan, plan->overrun, O_COST,
		     "only the body can tell when to leave this loop, so the reads of all its turns are hoisted, and may fill the record",
		     "end it by values from the hit, or leave this probe inline");
	if (culprit && !is_tick(plan))
		note(plan, culprit, O_COST,
		     unit_printf(
			     unit,
			     "%s is hoisted past the guard at line %u, which only the body can test, so a hit that the guard turns away costs about %u instructions, against %u inline",
			     describe(unit, culprit->node),
			     placement_of(plan->split, culprit)
				     ->doubt->cause->line,
			     estimate->worst_deferred,
			     estimate->worst_undeferred),
		     "guard it with values from the hit, or leave this probe inline");
}

static void note_in_body(struct plan *plan, const struct op *op)
{
	struct unit *unit = plan->instance->unit;
	bool late = placement_of(plan->split, op)->home == HOME_LATE;

	if (late && op->node->kind == N_PRINT)
		note(plan, op, O_MEANING,
		     "timing skew: this memory would be read late, as some argument of the format is known only in the body, and it may have changed by then",
		     "print it by a call of its own, or write @late() to accept that");
	else if (late)
		note(plan, op, O_MEANING,
		     "timing skew: this memory would be read late, as its address is known only in the body, and it may have changed by then",
		     "take the address from the hit, or write @late() to accept that");
	if (op->effects & E_STAMPED)
		note(plan, op, O_MEANING,
		     unit_printf(
			     unit,
			     "%s would run in the body, so its line would carry the worker's task, CPU and time, not the hit's",
			     describe(unit, op->node)),
		     "put the hit's in the text, and write @late() to accept that");
}

static void find(struct plan *plan, const struct op *op)
{
	if (placement_of(plan->split, op)->home == HOME_HIT) {
		if (judge_speculation(plan->split, op) == SPEC_RISKY &&
		    !plan->part->accepts_lag)
			note_risk(plan, op);
	} else if (op->kind == OP_APPLY && !op->apply.late &&
		   slot_of(plan, op)->used && !is_tick(plan)) {
		note_in_body(plan, op);
	}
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
		note(plan, op, O_MEANING,
		     unit_printf(
			     plan->instance->unit,
			     "%s would be evaluated once, at the hit, as only the body can follow the loop at line %u, and so give the same at every turn",
			     describe(plan->instance->unit, op->node),
			     blame_of(loop)->line),
		     op->effects & E_CLOCK ?
			     "call it before the loop, or write @late() to read the clock at each turn" :
			     "mark the C /* deferred:body */, or write @late() to accept that");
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
	const struct op *op;

	each(op, plan->ir->ops)
		find(plan, op);
	find_frozen(plan, plan->ir->root, NULL, false);
	note_costs(plan);
}
