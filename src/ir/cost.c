// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * What an operation costs in an inline handler, in instructions.  The figures
 * are rough: they are to tell 50 from 500 and 5,000.  docs/performance.md
 * compares the totals with measurements.
 */
#include "ir/lowering.h"

#define CALL 15
#define DEREFERENCE 45
#define STRING_COPY 60
#define STRING_READ 500
#define ARRAY 150
#define PRINT 250
#define CONVERSION 300
#define MAX_CALL_DEPTH 64
#define MAX_COST 100000000

static unsigned int add(unsigned int a, unsigned int b)
{
	return MIN(a + b, MAX_COST);
}

static unsigned int cost_of_c(unsigned int effects, bool string)
{
	if (effects & (E_MEMORY | E_USER))
		return string ? STRING_READ : DEREFERENCE;
	if (effects & (E_COSTLY | E_OUTPUT | E_STAMPED))
		return CONVERSION;
	return string ? STRING_COPY : 5;
}

static unsigned int cost_below(struct library *library, const struct node *node,
			       unsigned int depth);

static unsigned int cost_of_function(struct library *library,
				     struct declaration *function,
				     unsigned int depth)
{
	struct summary *summary = summary_of(library, function);

	if (summary->cost || depth > MAX_CALL_DEPTH)
		return summary->cost;
	/* A recursive call finds this. */
	summary->cost = CALL;
	if (facts_of(function)->cost)
		return summary->cost = facts_of(function)->cost;
	if (function->body->kind == N_EMBEDDED)
		summary->cost += cost_of_c(summary->own.effects,
					   function->type == TYPE_STRING);
	else
		summary->cost += cost_below(library, function->body, depth + 1);
	return summary->cost;
}

static unsigned int cost_of_access(const struct node *node)
{
	const struct node *last = kid(node, node->kids.count - 1);

	/* $$parms and $x$ format several values. */
	if ((node->kind == N_TARGET && strchr(node->text + 1, '$')) ||
	    (last && last->kind == N_MEMBER && strchr(last->text, '$')))
		return 5 * CONVERSION;
	if (node->kind == N_CAST || node->kind == N_AUTOCAST)
		return CALL + DEREFERENCE * (node->kids.count - 1);
	return CALL + DEREFERENCE * node->kids.count;
}

static unsigned int cost_here(struct library *library, const struct node *node,
			      unsigned int depth)
{
	struct list functions;

	if (is_target_access(node))
		return cost_of_access(node);
	switch (node->kind) {
	case N_CALL:
		functions = callees(library, node);
		if (!functions.count)
			return CALL;
		return cost_of_function(library, functions.items[0], depth);
	case N_PRINT:
		return PRINT +
		       CONVERSION * (node->kids.count -
				     (node->kids.count &&
				      g_str_has_suffix(node->text, "f")));
	case N_INDEX:
	case N_IN:
		return ARRAY;
	case N_OPERATOR:
		return same(node->text, "@entry") ? ENTRY_VALUE : 1;
	case N_ASSIGN:
	case N_BINARY:
		if (is_one_of(node->text, "=~ !~"))
			return CONVERSION;
		return node->text[0] == '.' || same(node->text, "<<<") ?
			       STRING_COPY :
			       1;
	case N_EMBEDDED:
		return cost_of_c(effects_of_node(node), false);
	default:
		return 1;
	}
}

/* One branch of each choice, and the catch block of no try. */
static unsigned int cost_below(struct library *library, const struct node *node,
			       unsigned int depth)
{
	unsigned int cost = cost_here(library, node, depth), dearest = 0;
	const struct node *child;

	if (is_at_word(node, "@defined"))
		return 0;
	each_kid(child, node) {
		unsigned int own = cost_below(library, child, depth);

		if (is_conditional(node) && child_index)
			dearest = MAX(dearest, own);
		else if (node->kind != N_TRY || !child_index)
			cost = add(cost, own);
	}
	if (node->kind == N_FOR || node->kind == N_FOREACH)
		cost = MIN(cost * LOOP_TURNS, MAX_COST);
	return add(cost, dearest);
}

unsigned int cost_of(struct library *library, const struct node *node)
{
	return cost_here(library, node, 0);
}

unsigned int cost_of_tree(struct library *library, const struct node *node)
{
	return cost_below(library, node, 0);
}
