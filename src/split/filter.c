// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Marks the first statement on each way at which a hit needs its body: a
 * "keep".  A hit that passes none costs no record, and the cheap tests on the
 * way there are the handler's filter.
 */
#include "split/passes.h"

struct walker {
	const struct split *split;
	struct duty *duties;
	bool past_guards; /* look for filters behind tests of the body's, too */
	unsigned int all_keeps; /* from the pass before */

	unsigned int keeps;
	bool kept;
	bool guarded,
		paid; /* passed such a test; and found a filter after it */
	bool unsure; /* the body may have left by a next that the half ignored */
};

struct place {
	bool exposed;	/* in the handler's own code, and in no try or region */
	bool on_spec;	/* in a region */
	bool protected; /* a fault here is caught in the half */
};

static void find(struct walker *w, const struct op *op, struct place place);

static unsigned int holds(const struct walker *w, const struct op *op)
{
	return placement_of(w->split, op)->holds;
}

static void keep_before(struct walker *w, const struct op *statement)
{
	w->duties[statement->number].keep_before = true;
	w->kept = true;
	w->keeps++;
}

static bool can_filter(const struct walker *w, const struct op *test)
{
	enum level level = placement_of(w->split, test)->level;

	if ((holds(w, test) & (H_KEEP | H_REGION)) && !is_clean(w->split, test))
		return false;
	return level == CHEAP ||
	       (level == COSTLY && w->duties[test->number].evaluated_at_hit);
}

/*
 * Before the first keep, an arm that neither keeps nor leads to a keep is one
 * that no record comes from, so the body need not be told of the test.
 */
static void find_filter(struct walker *w, const struct op *choice,
			struct place place)
{
	struct duty *test = &w->duties[choice->choice.test->number];
	enum arm *implied = &w->duties[choice->number].implied;
	unsigned int keeps[ARM_NEITHER] = { w->keeps };
	bool dead[ARM_NEITHER] = { false }, kept = true;
	bool first = place.exposed && !w->keeps;

	test->evaluated_at_hit = test->wanted = true;
	for (enum arm arm = ARM_THEN; arm <= ARM_OTHERWISE; arm++) {
		const struct op *op = arm_of(choice, arm);

		w->kept = false;
		find(w, op, place);
		keeps[arm] = w->keeps;
		/* The half goes on after a region, even if the body cannot. */
		dead[arm] = op && !op->falls && !(holds(w, op) & H_REGION);
		kept &= w->kept || dead[arm];
	}
	w->kept = kept;
	for (enum arm arm = ARM_THEN; arm <= ARM_OTHERWISE; arm++) {
		/* The caller, or what follows the region, may still keep it. */
		bool ends = dead[arm] && !place.on_spec &&
			    !(holds(w, arm_of(choice, arm)) & H_RETURN);

		if (keeps[arm] != keeps[arm - 1] ||
		    (!ends && w->keeps != w->all_keeps))
			continue;
		test->rejects = arm;
		w->paid |= w->guarded;
		if (first && is_clean(w->split, choice->choice.test))
			*implied = arm == ARM_THEN ? ARM_OTHERWISE : ARM_THEN;
	}
	/* Nothing in it is left for the body. */
	if (first && !w->keeps && is_clean(w->split, choice) &&
	    !(holds(w, choice) & H_REGION))
		*implied = ARM_NEITHER;
}

/* The half runs both arms, one after the other. */
static void find_past_guard(struct walker *w, const struct op *choice,
			    struct place place)
{
	find(w, choice->choice.then, place);
	find(w, choice->choice.otherwise, place);
}

static bool is_plain(const struct walker *w, const struct list *operands)
{
	const struct op *operand;

	each(operand, *operands)
		if (holds(w, operand) & (H_KEEP | H_REGION))
			return false;
	return true;
}

static void find_in_try(struct walker *w, const struct op *op,
			struct place place)
{
	bool kept;

	place.exposed = false;
	find(w, op->attempt.block,
	     (struct place){ .on_spec = place.on_spec, .protected = true });
	kept = w->kept || !op->attempt.block->falls;
	w->kept = false;
	find(w, op->attempt.handler, place);
	w->kept = kept && (w->kept || !op->attempt.handler->falls);
}

static bool is_guard(const struct walker *w, const struct op *test)
{
	return placement_of(w->split, test)->level == LATE &&
	       !(holds(w, test) & H_KEEP) &&
	       (is_clean(w->split, test) || !(holds(w, test) & H_REGION));
}

static void find_by_kind(struct walker *w, const struct op *op,
			 struct place place)
{
	const struct op *statement, *value = op->value;

	if (op->kind == OP_BLOCK) {
		each(statement, op->operands)
			find(w, statement, place);
	} else if (op->kind == OP_CHOICE && can_filter(w, op->choice.test)) {
		find_filter(w, op, place);
	} else if (op->kind == OP_CHOICE && w->past_guards &&
		   is_guard(w, op->choice.test)) {
		find_past_guard(w, op, place);
	} else if (op->kind == OP_TRY &&
		   !placement_of(w->split, op->attempt.block)->region) {
		find_in_try(w, op, place);
	} else if (op->kind == OP_DROP && value->kind == OP_CALL &&
		   is_plain(w, &value->call.arguments)) {
		place.exposed = false;
		find(w, value->call.body, place);
		w->kept &= !(holds(w, value->call.body) & H_RETURN);
	} else if (op->kind != OP_JUMP || !is_plain(w, &op->operands)) {
		keep_before(w, op);
	}
}

/* A fault must reach the body, which alone knows whether it counts. */
static void keep_on_fault(struct walker *w, const struct op *op)
{
	/* A test that may fail is a keep to the body, but a filter to the half. */
	if (!(holds(w, op) & (H_READ | H_KEEP)) ||
	    !(placement_of(w->split, op)->effects & E_FAIL))
		return;
	w->duties[op->number].keep_on_fault = true;
	w->keeps++;
}

static void find(struct walker *w, const struct op *op, struct place place)
{
	bool region;

	if (!op || w->kept)
		return;
	region = placement_of(w->split, op)->region;
	if (region && !w->past_guards) {
		keep_before(w, op);
		return;
	}
	if (region || (w->unsure && !place.protected && op->kind != OP_BLOCK)) {
		keep_on_fault(w, op);
		place = (struct place){ .on_spec = place.on_spec || region,
					.protected = true };
	}
	w->guarded |= region;
	if (holds(w, op) & (H_KEEP | H_JUMP | H_REGION))
		find_by_kind(w, op, place);
	if (!region)
		return;
	w->kept &= !(holds(w, op) & H_JUMP);
	w->unsure |= holds(w, op) & H_NEXT;
}

/* On a copy of the duties. */
static struct walker try_keeps(const struct split *split, bool past_guards,
			       unsigned int all_keeps)
{
	const struct ir *ir = split->ir;
	struct walker w = {
		.split = split,
		.duties = NEW_ARRAY(ir->instance->unit, struct duty,
				    ir->ops.count),
		.past_guards = past_guards,
		.all_keeps = all_keeps,
	};

	memcpy(w.duties, split->duties, ir->ops.count * sizeof(*w.duties));
	find(&w, ir->root, (struct place){ .exposed = true });
	return w;
}

static struct walker settle_keeps(const struct split *split, bool past_guards)
{
	return try_keeps(split, past_guards,
			 try_keeps(split, past_guards, G_MAXUINT).keeps);
}

void find_keeps(struct split *split)
{
	struct walker w = settle_keeps(split, true);

	/* With no filter to be had there, one early keep is cheaper. */
	if (w.guarded && !w.paid)
		w = settle_keeps(split, false);
	split->duties = w.duties;
	split->keeps = w.keeps;
}
