// SPDX-License-Identifier: GPL-2.0-or-later
/* Reading tokens and building nodes, for the three parts of the grammar. */
#include "syntax/parser.h"

static G_NORETURN void too_high(struct unit *unit, const struct token *token)
{
	fail(unit, token,
	     "this is nested too deeply: the limit is %d operators or else-ifs in a chain; split it up",
	     MAX_HEIGHT);
}

void expected(struct parser *p, const char *what)
{
	const struct token *token = peek(p);

	if (token->kind == T_END)
		fail(p->unit, token, "expected %s, but the script ends here",
		     what);
	fail(p->unit, token, "expected %s, but saw '%.40s'", what, token->text);
}

const struct token *expect(struct parser *p, const char *text)
{
	if (!sees(p, text))
		expected(p, unit_printf(p->unit, "'%s'", text));
	return advance(p);
}

const struct token *expect_name(struct parser *p)
{
	if (peek(p)->kind != T_IDENTIFIER)
		expected(p, "a name");
	return advance(p);
}

void check_privilege(struct parser *p, const struct token *token)
{
	if (p->source->origin == FROM_USER && !p->unit->request->guru)
		fail(p->unit, token,
		     "%s in an unprivileged script; need stap -g",
		     token->kind == T_EMBEDDED ? "embedded C" : token->text);
}

void nest(struct parser *p)
{
	if (++p->nesting > MAX_NESTING)
		fail(p->unit, peek(p),
		     "this is nested too deeply: the limit is %d levels; move a part into a function",
		     MAX_NESTING);
}

void unnest(struct parser *p)
{
	p->nesting--;
}

void descend(struct parser *p)
{
	if (++p->depth > MAX_HEIGHT)
		too_high(p->unit, peek(p));
}

void ascend(struct parser *p)
{
	p->depth--;
}

struct node *make(struct parser *p, enum node_kind kind,
		  const struct token *token)
{
	struct node *node = NEW(p->unit, struct node);

	node->kind = kind;
	node->token = token;
	node->text = token->text;
	node->file = p->source;
	node->stock = p->source->origin == FROM_STOCK;
	return node;
}

struct node *add(struct parser *p, struct node *node, struct node *child)
{
	list_add(p->unit, &node->kids, child);
	if (child && child->height >= node->height)
		node->height = child->height + 1;
	if (node->height > MAX_HEIGHT)
		too_high(p->unit, node->token);
	return node;
}

struct node *guard(struct parser *p, struct node *condition)
{
	struct node *node =
		add(p, make(p, N_GUARD, condition->token), condition);

	/* It is not the user's, so it does not count towards the limit. */
	node->height = condition->height;
	return node;
}
