// SPDX-License-Identifier: GPL-2.0-or-later
/* The passes of the split stage, in order. */
#include "split/passes.h"

static struct split *new_split(const struct ir *ir)
{
	const struct instance *in = ir->instance;
	struct unit *unit = in->unit;
	struct split *split = NEW(unit, struct split);

	*split = (struct split){
		.ir = ir,
		.placements = NEW_ARRAY(unit, struct placement, ir->ops.count),
		.duties = NEW_ARRAY(unit, struct duty, ir->ops.count),
		.from_hit = NEW_ARRAY(unit, bool, in->variable_count),
		.in_half = NEW_ARRAY(unit, bool, in->variable_count),
		.result_in_half = NEW_ARRAY(unit, bool, in->callee_count + 1),
	};
	return split;
}

static bool has_known_term(const struct split *split, const struct op *op)
{
	const struct op *operand;

	if (op->kind != OP_TEST && op->node->kind != N_LOGICAL &&
	    op->node->kind != N_UNARY)
		return placement_of(split, op)->level != LATE;
	each(operand, op->operands)
		if (has_known_term(split, operand))
			return true;
	return false;
}

/*
 * Some values turn out to be the body's that the half could do without, given
 * a call opened or a condition divided.  True if the instance has changed.
 */
static bool refine(const struct split *split)
{
	struct instance *in = split->ir->instance;
	bool changed = false;

	/* From the last, so that a statement is divided before what holds it. */
	for (unsigned int i = split->ir->ops.count; i-- > 0;) {
		const struct op *op = split->ir->ops.items[i];

		if (op->kind == OP_APPLY && op->apply.openable &&
		    placement_of(split, op)->home != HOME_HIT) {
			copy_callee(in, op->node, op->apply.openable,
				    op->apply.depth);
			changed = true;
		} else if (op->kind == OP_CHOICE &&
			   placement_of(split, op->choice.test)->level ==
				   LATE &&
			   can_divide(op->node) &&
			   has_known_term(split, op->choice.test)) {
			divide(in, op->node);
			changed = true;
		}
	}
	return changed;
}

static void find_stops(struct split *split)
{
	const struct op *op;

	each(op, split->ir->ops)
		split->duties[op->number].stops =
			op->kind == OP_APPLY && op->apply.is_exit &&
			judge_speculation(split, op) == SPEC_EXACT;
}

struct clock_reads {
	const struct split *split;
	unsigned int count;
	const struct op *last;
};

static bool list_clock_reads(const struct op *op, void *data)
{
	struct clock_reads *reads = data;
	bool captured = duty_of(reads->split, op)->captured;
	bool late = op->kind == OP_APPLY && op->apply.late;

	/* One in a loop counts twice. */
	if ((captured || late || op->kind == OP_LOOP) &&
	    (placement_of(reads->split, op)->effects & E_CLOCK)) {
		reads->count++;
		reads->last = op;
	}
	return !captured || !is_clean(reads->split, op);
}

/*
 * A handler's only look at the clock, if the half has no use for it, becomes a
 * field that is filled when the hit is kept.  That saves two calls of
 * functions.
 */
static void leave_clock_to_keep(struct split *split)
{
	struct clock_reads reads = { .split = split };
	const struct op *op;
	struct duty *duty;

	walk(split->ir->root, list_clock_reads, &reads);
	op = reads.last;
	if (reads.count != 1 || op->node->kind != N_CALL || op->operands.count)
		return;
	duty = &split->duties[op->number];
	if (!duty->captured || duty->wanted || op->node->binding->foreign ||
	    (op->effects & (E_VOLATILE | E_FAIL | E_IMPURE)) ||
	    !(facts_of_call(split->ir->instance->library, op->node)->traits &
	      S_TIME_OF_DAY))
		return;
	duty->captured = duty->needed = false;
	duty->in_keep = true;
}

static const struct split *split_as_written(struct instance *instance,
					    struct split_options options)
{
	struct split *split;

	do {
		const struct ir *ir = lower(instance, options.opening);

		split = new_split(ir);
		/* What may not run on spec needs the half to know of faults. */
		bind_handler(split,
			     (ir->effects & (E_HIT_ACTION | E_STAMPED | E_RAW |
					     E_MAYBE_RAW | E_SHARED)) ||
				     (options.stop_at_hit &&
				      (ir->effects & E_EXIT)));
	} while (refine(split));
	check_placements(split);
	if (options.stop_at_hit)
		find_stops(split);
	find_needs(split);
	find_keeps(split);
	find_needs(split);
	leave_clock_to_keep(split);
	return split;
}

const struct split *split_instance(struct instance *instance,
				   struct split_options options)
{
	const struct split *split = split_as_written(instance, options);
	struct list repeats;

	if (!options.read_once)
		return split;
	repeats = find_repeats(split);
	carry_repeats(instance, &repeats);
	return split_as_written(instance, options);
}
