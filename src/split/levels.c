// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Copies of the levels of locals, for the ways through an operation.  A copy
 * holds only the locals that the operation assigns, so its cost follows the
 * size of the operation and not that of the handler.
 */
#include "split/passes.h"

struct locals new_locals(const struct ir *ir)
{
	const struct instance *in = ir->instance;

	return (struct locals){
		.unit = in->unit,
		.levels = unit_alloc(in->unit, in->variable_count),
		.assigned = NEW_ARRAY(in->unit, struct list *, ir->ops.count),
		.listed_in = NEW_ARRAY(in->unit, const struct list *,
				       in->variable_count),
	};
}

static void note_assigned(struct locals *locals,
			  const struct variable *variable, struct list *list)
{
	if (!variable || locals->listed_in[variable->number] == list)
		return;
	locals->listed_in[variable->number] = list;
	list_add(locals->unit, list, (void *)variable);
}

/* A function's locals end with its call. */
static void find_assigned(struct locals *locals, const struct op *op,
			  struct list *list)
{
	const struct list *operands =
		op->kind == OP_CALL ? &op->call.arguments : &op->operands;
	const struct variable *key;
	const struct op *operand;

	if (op->kind == OP_SET)
		note_assigned(locals, op->local.variable, list);
	if (op->kind == OP_TRY)
		note_assigned(locals, op->attempt.message, list);
	if (op->kind == OP_LOOP) {
		each(key, op->loop.keys)
			note_assigned(locals, key, list);
	}
	each(operand, *operands)
		find_assigned(locals, operand, list);
}

const struct list *assigned_in(struct locals *locals, const struct op *op)
{
	struct list **list = &locals->assigned[op->number];

	if (!*list) {
		*list = NEW(locals->unit, struct list);
		find_assigned(locals, op, *list);
	}
	return *list;
}

struct levels *save_levels(struct locals *locals, const struct op *op)
{
	const struct list *variables = assigned_in(locals, op);
	struct levels *levels =
		unit_alloc(locals->unit, sizeof(*levels) + variables->count);
	const struct variable *variable;

	levels->variables = variables;
	each(variable, *variables)
		levels->saved[variable_index] =
			locals->levels[variable->number];
	return levels;
}

void restore_levels(struct locals *locals, const struct levels *levels)
{
	const struct variable *variable;

	each(variable, *levels->variables)
		locals->levels[variable->number] =
			levels->saved[variable_index];
}

static bool lower_to(unsigned char *level, unsigned char cap)
{
	bool lowered = cap < *level;

	*level = MIN(*level, cap);
	return lowered;
}

bool lower_saved(const struct locals *locals, struct levels *levels)
{
	const struct variable *variable;
	bool lowered = false;

	each(variable, *levels->variables)
		lowered |= lower_to(&levels->saved[variable_index],
				    locals->levels[variable->number]);
	return lowered;
}

void lower_present(struct locals *locals, const struct levels *levels)
{
	const struct variable *variable;

	each(variable, *levels->variables)
		lower_to(&locals->levels[variable->number],
			 levels->saved[variable_index]);
}

void cap_levels(struct locals *locals, const struct list *variables,
		enum level cap)
{
	const struct variable *variable;

	each(variable, *variables)
		lower_to(&locals->levels[variable->number], (unsigned char)cap);
}
