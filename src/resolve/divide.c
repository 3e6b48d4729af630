// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Gives each term of a condition an if of its own, so that the inline half can
 * test the terms that it knows:
 *
 *	if (a && b) f()		if (a) if (b) f()
 *	if (a || b) next	if (a) next; if (b) next
 *
 * An else is copied for each term, but only to keep a read behind its @defined().
 */
#include "resolve/instance.h"

/* Each term nests one level deeper. */
#define MAX_TERMS 16

struct term {
	struct node *node;
	bool negated;
};

static struct term bare(struct term term)
{
	while (term.node->kind == N_GUARD ||
	       (term.node->kind == N_UNARY && same(term.node->text, "!"))) {
		term.negated ^= term.node->kind == N_UNARY;
		term.node = sure_kid(term.node, 0);
	}
	return term;
}

static bool needs_all(struct term term)
{
	return same(term.node->text, "&&") != term.negated;
}

/* Stores up to MAX_TERMS, and returns how many there are. */
static unsigned int find_terms(struct term whole, bool all, struct term *terms,
			       unsigned int count)
{
	struct term term = bare(whole);
	struct node *side;

	if (term.node->kind != N_LOGICAL || needs_all(term) != all) {
		if (count < MAX_TERMS)
			terms[count] = term;
		return count + 1;
	}
	each_kid(side, term.node)
		count = find_terms((struct term){ side, term.negated }, all,
				   terms, count);
	return count;
}

static bool only_jumps(const struct node *statement)
{
	if (statement->kind == N_BLOCK)
		return statement->kids.count == 1 &&
		       only_jumps(kid(statement, 0));
	return statement->kind >= N_RETURN &&
	       (!kid(statement, 0) || kid(statement, 0)->kind == N_LITERAL);
}

bool can_divide(const struct node *statement)
{
	struct term terms[MAX_TERMS], whole;
	unsigned int count;

	if (statement->kind != N_IF)
		return false;
	whole = bare((struct term){ sure_kid(statement, 0), false });
	if (whole.node->kind != N_LOGICAL)
		return false;
	count = find_terms(whole, needs_all(whole), terms, 0);
	if (count > MAX_TERMS)
		return false;
	if (!kid(statement, 2))
		return needs_all(whole) || only_jumps(kid(statement, 1));
	while (count--)
		if (is_at_word(terms[count].node, "@defined"))
			return needs_all(whole);
	return false;
}

static struct node *wrap(struct instance *in, struct node *inner,
			 enum node_kind kind, const char *text)
{
	struct node *outer = derive_node(in, inner, kind, text);

	list_add(in->unit, &outer->kids, inner);
	return outer;
}

static struct node *make_if(struct instance *in, const struct node *origin,
			    struct term term, struct node *then)
{
	struct node *node = derive_node(in, origin, N_IF, origin->text);
	struct node *test =
		term.negated ? wrap(in, term.node, N_UNARY, "!") : term.node;

	list_add(in->unit, &node->kids, wrap(in, test, N_GUARD, ""));
	list_add(in->unit, &node->kids, then);
	return node;
}

void divide(struct instance *in, struct node *statement)
{
	struct term whole =
		bare((struct term){ sure_kid(statement, 0), false });
	struct node *result = kid(statement, 1);
	struct term terms[MAX_TERMS];
	unsigned int count = find_terms(whole, needs_all(whole), terms, 0);

	if (needs_all(whole)) {
		while (count--) {
			result = make_if(in, statement, terms[count], result);
			if (kid(statement, 2))
				list_add(in->unit, &result->kids,
					 copy_node(in, kid(statement, 2)));
		}
	} else {
		result = derive_node(in, statement, N_BLOCK, "{");
		for (unsigned int i = 0; i < count; i++)
			list_add(in->unit, &result->kids,
				 make_if(in, statement, terms[i],
					 copy_node(in, kid(statement, 1))));
	}
	*statement = *result;
}
