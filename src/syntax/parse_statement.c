// SPDX-License-Identifier: GPL-2.0-or-later
/* Statements. */
#include "syntax/parser.h"

static struct node *parse_statement(struct parser *p);

static struct node *as_statement(struct parser *p, struct node *expression)
{
	return add(p, make(p, N_STATEMENT, expression->token), expression);
}

/* The statement that an if, an else or a loop governs. */
static struct node *parse_governed(struct parser *p)
{
	struct node *node;

	if (sees(p, "{"))
		return parse_block(p);
	nest(p);
	node = parse_statement(p);
	unnest(p);
	return node;
}

static struct node *parse_condition(struct parser *p)
{
	struct node *node;

	expect(p, "(");
	node = guard(p, parse_expression(p));
	expect(p, ")");
	return node;
}

/* if: "if" "(" expression ")" statement ["else" statement] */
static struct node *parse_if(struct parser *p)
{
	struct node *node = make(p, N_IF, advance(p));

	add(p, node, parse_condition(p));
	add(p, node, parse_governed(p));
	if (!accept(p, "else"))
		return add(p, node, NULL);
	descend(p);
	add(p, node, sees(p, "if") ? parse_if(p) : parse_governed(p));
	ascend(p);
	return node;
}

/*
 * loop: "while" "(" expression ")" statement
 *     | "for" "(" [expression] ";" [expression] ";" [expression] ")" statement
 */
static struct node *parse_loop(struct parser *p)
{
	struct node *node = make(p, N_FOR, advance(p));
	struct node *condition;

	if (same(node->text, "while")) {
		add(p, node, NULL);
		add(p, node, parse_condition(p));
		add(p, node, NULL);
		return add(p, node, parse_governed(p));
	}
	expect(p, "(");
	add(p, node,
	    sees(p, ";") ? NULL : as_statement(p, parse_expression(p)));
	expect(p, ";");
	if (sees(p, ";")) {
		condition = make(p, N_LITERAL, peek(p));
		condition->text = "1";
	} else {
		condition = parse_expression(p);
	}
	add(p, node, guard(p, condition));
	expect(p, ";");
	add(p, node,
	    sees(p, ")") ? NULL : as_statement(p, parse_expression(p)));
	expect(p, ")");
	return add(p, node, parse_governed(p));
}

/* key: name ["+" | "-"] */
static struct node *parse_key(struct parser *p)
{
	struct node *key = make(p, N_VARIABLE, expect_name(p));

	if (sees(p, "+") || sees(p, "-"))
		key->sort = advance(p)->text[0];
	return key;
}

/* keys: [key "="] (key | "[" key {"," key} "]") */
static struct node *parse_keys(struct parser *p)
{
	struct node *keys = make(p, N_KEYS, peek(p));

	if (!sees(p, "[")) {
		add(p, keys, parse_key(p));
		if (!accept(p, "="))
			return keys;
		kid(keys, 0)->value = true;
	}
	if (!accept(p, "["))
		return add(p, keys, parse_key(p));
	do
		add(p, keys, parse_key(p));
	while (accept(p, ","));
	expect(p, "]");
	return keys;
}

/*
 * foreach: "foreach" "(" keys "in" array ["[" indexes] [at-word] ["+" | "-"]
 *          ["limit" expression] ")" statement
 */
static struct node *parse_foreach(struct parser *p)
{
	struct node *node = make(p, N_FOREACH, advance(p));
	struct node *array;

	expect(p, "(");
	add(p, node, parse_keys(p));
	expect(p, "in");
	array = parse_array(p);
	if (accept(p, "[")) {
		array = add(p, make(p, N_INDEX, array->token), array);
		parse_indexes(p, array);
	}
	add(p, node, array);
	node->text = "";
	if (peek(p)->kind == T_OPERATOR && peek(p)->text[0] == '@')
		node->text = advance(p)->text;
	if (sees(p, "+") || sees(p, "-"))
		node->text = unit_printf(p->unit, "%s%s", node->text,
					 advance(p)->text);
	add(p, node, accept(p, "limit") ? parse_expression(p) : NULL);
	expect(p, ")");
	return add(p, node, parse_governed(p));
}

/* try: "try" block "catch" ["(" name ")"] block */
static struct node *parse_try(struct parser *p)
{
	struct node *node = make(p, N_TRY, advance(p));
	struct node *variable = NULL;

	add(p, node, parse_block(p));
	expect(p, "catch");
	if (accept(p, "(")) {
		variable = make(p, N_VARIABLE, expect_name(p));
		expect(p, ")");
	}
	add(p, node, variable);
	return add(p, node, parse_block(p));
}

/*
 * simple: "return" [expression] | "delete" expression | "break" | "continue"
 *       | "next" | expression
 */
static struct node *parse_simple(struct parser *p)
{
	const struct token *token = peek(p);

	if (accept(p, "return")) {
		if (!p->in_function)
			fail(p->unit, token,
			     "'return' stands outside a function; use 'next'");
		return add(p, make(p, N_RETURN, token),
			   sees(p, ";") || sees(p, "}") ? NULL :
							  parse_expression(p));
	}
	if (accept(p, "delete"))
		return add(p, make(p, N_DELETE, token), parse_expression(p));
	if (accept(p, "break"))
		return make(p, N_BREAK, token);
	if (accept(p, "continue"))
		return make(p, N_CONTINUE, token);
	if (accept(p, "next"))
		return make(p, N_NEXT, token);
	return as_statement(p, parse_expression(p));
}

/* statement: ";" | block | if | loop | foreach | try | simple [";"] */
static struct node *parse_statement(struct parser *p)
{
	struct node *node;

	if (sees(p, ";"))
		return make(p, N_BLOCK, advance(p));
	if (sees(p, "{"))
		return parse_block(p);
	if (sees(p, "if"))
		return parse_if(p);
	if (sees(p, "for") || sees(p, "while"))
		return parse_loop(p);
	if (sees(p, "foreach"))
		return parse_foreach(p);
	if (sees(p, "try"))
		return parse_try(p);
	node = parse_simple(p);
	accept(p, ";");
	return node;
}

/* block: "{" {statement} "}" */
struct node *parse_block(struct parser *p)
{
	struct node *node = make(p, N_BLOCK, expect(p, "{"));

	nest(p);
	while (!accept(p, "}"))
		add(p, node, parse_statement(p));
	unnest(p);
	return node;
}
