// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Prints the body: the handler as written, fetching its reads from the record.
 */
#include "split/emit.h"

struct body {
	struct emitter *e;
	const struct handler *h;
	unsigned int number;
	struct list clones; /* whose calls have been printed */
};

static void print_fetch(struct text *text, const struct node *site)
{
	const struct facts *facts = site->facts;

	mark(text, site->token);
	if (facts->pair)
		putf(text, P "%s(%u, %u)", facts->pair->name, facts->id,
		     facts->loop);
	else if (!facts->used)
		putf(text, P "check(%u, %u)", facts->id, facts->loop);
	else if (!facts->type)
		putf(text, P "print(%u, %u)", facts->id, facts->loop);
	else if (facts->type == TYPE_STRING)
		putf(text, P "get_string(%u, %u)", facts->id, facts->loop);
	else if (facts->loop)
		putf(text, P "get_long(%u, %u, %u)", facts->id, facts->loop,
		     facts->width);
	else
		putf(text, P "get(%u, %u, %u)", facts->id, facts->offset,
		     facts->width);
}

/* Operands that assign, or call a split function, are evaluated here too. */
static void print_site(struct text *text, const struct node *site)
{
	const struct node *operand;
	const char *before = "(" P "drop(sprint(";
	bool any = false;

	each_kid(operand, site) {
		if (is_clean(operand))
			continue;
		put(text, before);
		print_node(text, operand->kind == N_SUBSCRIPT ?
					 kid(operand, 0) :
					 operand);
		before = ", ";
		any = true;
	}
	if (any) {
		put(text, ")) ? ");
		print_fetch(text, site);
		put(text, " : ");
	}
	print_fetch(text, site);
	put(text, any ? ")" : "");
}

/* What is left of a statement's expression, or NULL. */
static const struct node *residue(const struct node *expression)
{
	const struct node *rest =
		expression->facts->dropped ? kid(expression, 1) : expression;

	if (!rest || rest->facts->used)
		return rest;
	if (rest->facts->site && (rest->facts->effects & (E_FAIL | E_UNCLEAN)))
		return rest;
	return NULL;
}

static void print_for(struct text *text, const struct node *loop)
{
	const struct facts *facts = loop->facts;

	mark(text, loop->token);
	put(text, "for (");
	for (unsigned int i = 0; i < 3; i++) {
		const struct node *part = kid(loop, i);

		put(text, i ? "; " : "");
		if (i == 1 && facts->id)
			putf(text, P "turn(%u, %u) && ", facts->id,
			     facts->loop);
		if (part && i != 1)
			part = residue(kid(part, 0));
		if (part)
			print_node(text, part);
	}
	put(text, ") ");
	print_braced(text, kid(loop, 3));
}

static void print_clone_name(struct body *body, struct text *text,
			     const struct scope *scope)
{
	putf(text, P "b%u_%u_%s", body->number, scope->number,
	     scope->function->name);
}

static void print_clone_call(struct body *body, struct text *text,
			     const struct node *call)
{
	const struct node *argument;

	list_add(body->e->unit, &body->clones, call->facts->callee);
	mark(text, call->token);
	print_clone_name(body, text, call->facts->callee);
	put(text, "(");
	each_kid(argument, call) {
		put(text, argument_index ? ", " : "");
		print_node(text, argument);
	}
	put(text, ")");
}

static bool print_statement(struct text *text, const struct node *node)
{
	const struct facts *facts = node->facts;
	const struct node *rest;

	if (node->kind == N_NEXT) {
		put(text, "return;\n");
	} else if (node->kind == N_FOR) {
		print_for(text, node);
	} else if (facts->implied) {
		rest = kid(node, (unsigned int)facts->implied);
		if (rest)
			print_node(text, rest);
	} else if (node->kind == N_STATEMENT) {
		rest = residue(kid(node, 0));
		if (rest) {
			print_node(text, rest);
			put(text, ";\n");
		}
	} else {
		return false;
	}
	return true;
}

static bool print_hook(struct text *text, const struct node *node)
{
	struct body *body = text->hook_data;
	const struct facts *facts = node->facts;

	if (facts->site) {
		print_site(text, node);
	} else if (facts->role == R_SNAPSHOT) {
		mark(text, node->token);
		put_snapshot(text, body->h, __builtin_ctz(facts->snapshots));
	} else if (facts->callee) {
		print_clone_call(body, text, node);
	} else if ((node->kind == N_CAST || node->kind == N_AT_VAR) &&
		   !node->module) {
		struct node cast = *node;

		cast.module = body->h->module;
		print_plain(text, &cast);
	} else {
		return print_statement(text, node) ||
		       print_common(body->e, text, node);
	}
	return true;
}

static void define_clone(struct body *body, struct text *text,
			 const struct scope *scope)
{
	static const char *const types[] = { "", ":long", ":string" };
	const struct parameter *parameter;

	put(text, "function ");
	print_clone_name(body, text, scope);
	putf(text, "%s(", types[scope->function->type]);
	each(parameter, scope->function->parameters) {
		const struct variable *variable =
			scope->variables.items[parameter_index];

		putf(text, "%s%s%s", parameter_index ? ", " : "",
		     variable->name, types[parameter->type]);
	}
	put(text, ") ");
	print_braced(text, scope->body);
}

/*
 * The body is a function, so that it takes its locks before it does anything,
 * and so that stap drops it if its probe point does not exist.
 */
static struct text *print_body(struct emitter *e, const struct handler *h,
			       unsigned int number)
{
	struct body body = { .e = e, .h = h, .number = number };
	struct text *text = text_new(e->unit);
	const struct scope *clone;

	text->hook = print_hook;
	text->hook_data = &body;
	putf(text, "function " P "run_%u() {\n", number);
	for (int i = 0; i < SNAPSHOT_COUNT; i++)
		if (h->bound & (1U << i))
			putf(text, P "bind(%d, %u);\n", i,
			     h->snapshot_offsets[i]);
	print_node(text, h->scope->body);
	put(text, "}\n");
	/* The list grows as we go. */
	each(clone, body.clones)
		define_clone(&body, text, clone);
	text->hook = NULL;
	return text;
}

unsigned int emit_body(struct emitter *e, const struct handler *h)
{
	/*
	 * One statement's many routes often differ only in their inline halves.
	 */
	char *key =
		unit_printf(e->unit, "%p %u %d %d %x %s",
			    (const void *)h->probe, h->size, h->holds_mm,
			    h->plain, h->snapshots, print_body(e, h, 0)->bytes);
	unsigned int number =
		GPOINTER_TO_UINT(g_hash_table_lookup(e->bodies, key));

	if (number)
		return number;
	number = ++e->body_count;
	g_hash_table_insert(e->bodies, key, GUINT_TO_POINTER(number));
	put_text(e->script, print_body(e, h, number));
	emit_shape(e, h, number);
	e->bound |= h->bound;
	e->late_user_reads |= h->holds_mm;
	return number;
}
