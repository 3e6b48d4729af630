// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Copies of the levels of locals, for the ways through a statement.  A copy
 * holds only the locals that the statement assigns, so its cost follows the
 * size of the statement and not that of the handler.
 */
#include "split/binder.h"

static void note_assigned(struct unit *unit, struct variable *variable,
			  struct list *list)
{
	if (!variable || variable->listed_in == list)
		return;
	variable->listed_in = list;
	list_add(unit, list, variable);
}

static void find_assigned(struct unit *unit, const struct node *node,
			  struct list *list)
{
	const struct node *child;

	note_assigned(unit, assigned_local(node), list);
	each_kid(child, node) {
		if (node->kind == N_KEYS ||
		    (node->kind == N_TRY && child_index == 1))
			note_assigned(unit, child->facts->variable, list);
		find_assigned(unit, child, list);
	}
}

const struct list *assigned_in(struct unit *unit, const struct node *node)
{
	struct facts *facts = node->facts;

	if (!facts->assigned) {
		facts->assigned = NEW(unit, struct list);
		find_assigned(unit, node, facts->assigned);
	}
	return facts->assigned;
}

struct levels *save_levels(struct unit *unit, const struct node *node)
{
	const struct list *variables = assigned_in(unit, node);
	struct levels *levels =
		unit_alloc(unit, sizeof(*levels) + variables->count);
	const struct variable *variable;

	levels->variables = variables;
	each(variable, *variables)
		levels->saved[variable_index] = (unsigned char)variable->level;
	return levels;
}

void restore_levels(const struct levels *levels)
{
	struct variable *variable;

	each(variable, *levels->variables)
		variable->level = levels->saved[variable_index];
}

bool lower_saved(struct levels *levels)
{
	const struct variable *variable;
	bool lowered = false;

	each(variable, *levels->variables) {
		if (variable->level >= levels->saved[variable_index])
			continue;
		levels->saved[variable_index] = (unsigned char)variable->level;
		lowered = true;
	}
	return lowered;
}

void lower_current(const struct levels *levels)
{
	struct variable *variable;

	each(variable, *levels->variables)
		variable->level =
			MIN(variable->level, levels->saved[variable_index]);
}

void cap_levels(struct unit *unit, const struct node *node, enum level cap)
{
	const struct list *variables = assigned_in(unit, node);
	struct variable *variable;

	each(variable, *variables)
		variable->level = MIN(variable->level, cap);
}
