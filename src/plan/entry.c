// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Finds the values of @entry() that can wait in the kernel's own memory for the
 * call under way.  stap would keep each in two locked arrays.
 */
#include "plan/planning.h"

/* The kernel allows 4 KB in all, which is also why strings are left to stap. */
#define MAX_ENTRY_VALUES 32

/* A kretprobe whose entry is the same point with .call in place of .return. */
static bool is_kernel_return(const struct plan *plan)
{
	const struct component *component;
	bool returns = false;

	each(component, plan->leaf->point.components) {
		if (!is_one_of(
			    component->name,
			    "kernel module kprobe function return maxactive"))
			return false;
		returns |= same(component->name, "return");
	}
	return returns;
}

/* A pointer would lose its type on the way, but a time has none. */
static bool can_save(const struct op *op, bool follows_pointers)
{
	return is_at_word(op->node, "@entry") && op->type == TYPE_LONG &&
	       !op->operands.count &&
	       (!follows_pointers || (op->effects & E_CLOCK));
}

void place_entry_values(struct plan *plan)
{
	const struct translate_request *request = plan->instance->unit->request;
	bool follows_pointers = false;
	const struct op *op;

	/* -P moves the entry. */
	if (!is_kernel_return(plan) || request->skips_prologues)
		return;
	each(op, plan->ir->ops) {
		/* stap drops a dead branch's @entry() along with it. */
		if (op->kind == OP_APPLY && op->apply.unevaluated)
			return;
		follows_pointers |= op->node->kind == N_AUTOCAST;
	}
	each(op, plan->ir->ops) {
		struct slot *slot = &plan->slots[op->number];

		if (!can_save(op, follows_pointers) ||
		    plan->entry_values.count == MAX_ENTRY_VALUES)
			continue;
		slot->saved_on_entry = true;
		slot->entry_index = plan->entry_values.count;
		list_add(plan->instance->unit, &plan->entry_values, (void *)op);
	}
}
