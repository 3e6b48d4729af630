// SPDX-License-Identifier: GPL-2.0-or-later
/* Private copies of a handler and of the functions that are split with it. */
#include "split/handler.h"

/* A function is copied for each call, which a deep call graph multiplies. */
#define MAX_NODES (2 << 20)

struct copier {
	struct handler *h;
	struct scope *scope;
	const struct token *blame;
	unsigned int layer; /* 1 for the user's code, then each alias in turn */
};

static struct scope *new_scope(struct handler *h)
{
	struct scope *scope = NEW(h->unit, struct scope);

	scope->by_name = unit_name_table(h->unit);
	return scope;
}

static struct variable *local(struct copier *c, const char *name)
{
	struct variable *variable =
		g_hash_table_lookup(c->scope->by_name, name);
	const struct list *globals =
		g_hash_table_lookup(c->h->library->globals, name);

	if (variable)
		return variable;
	variable = NEW(c->h->unit, struct variable);
	/*
	 * In the generated script, a global that was out of sight could capture
	 * it.
	 */
	variable->name =
		globals ? unit_printf(c->h->unit, GENERATED_PREFIX "local_%s",
				      name) :
			  name;
	list_add(c->h->unit, &c->scope->variables, variable);
	g_hash_table_insert(c->scope->by_name, (char *)name, variable);
	return variable;
}

static struct node *new_node(struct copier *c, const struct node *model)
{
	struct node *node = NEW(c->h->unit, struct node);

	*node = *model;
	node->kids = (struct list){ 0 };
	node->facts = NEW(c->h->unit, struct facts);
	node->facts->scope = c->scope;
	node->facts->blame = model->token->source->origin == FROM_USER ?
				     model->token :
				     c->blame;
	if (++c->h->nodes > MAX_NODES)
		refuse(c->h, node, O_UNSUPPORTED,
		       "the script is too large: this handler, with a copy of each function for each call, has over 2 million parts");
	return node;
}

static void resolve_variable(struct copier *c, struct node *node)
{
	struct variable *known =
		g_hash_table_lookup(c->scope->by_name, node->text);
	struct facts *facts = node->facts;

	if (!known || !known->parameter)
		facts->global =
			library_global(c->h->library, node->text, node->file);
	if (facts->global)
		facts->foreign = facts->global->private &&
				 node->file->origin != FROM_USER;
	else
		facts->variable = local(c, node->text);
}

static void become_literal(struct node *node, const char *text)
{
	node->kind = N_LITERAL;
	node->text = text;
	node->kids.count = 0;
}

/* In the generated script pn() would name one of our aliases. */
static void replace_pn(struct copier *c, struct node *call)
{
	const struct route *named = NULL;
	char *escaped;

	for (const struct route *route = c->h->leaf; route;
	     route = route->parent)
		if (route->alias)
			named = route;
	if (!named) {
		call->text = "pp";
		return;
	}
	escaped = g_strescape(point_to_string(c->h->unit, &named->point), NULL);
	become_literal(call, unit_printf(c->h->unit, "\"%s\"", escaped));
	g_free(escaped);
}

static void resolve_call(struct copier *c, struct node *call)
{
	struct list functions = callees(c->h->library, call);
	const struct declaration *function;

	each(function, functions) {
		if (call->file->origin != FROM_USER &&
		    (function->private ||
		     (function->body->kind == N_EMBEDDED &&
		      strstr(function->body->text, "/* guru */"))))
			call->facts->foreign = true;
	}
	if (functions.count != 1)
		return;
	function = functions.items[0];
	if (function->file->origin == FROM_STOCK && same(function->name, "pn"))
		replace_pn(c, call);
}

static void resolve_at_word(struct copier *c, struct node *node)
{
	if (same(node->text, "@probewrite")) {
		const struct variable *variable = kid(node, 0)->facts->variable;

		become_literal(node,
			       variable && variable->written_in &&
					       variable->written_in < c->layer ?
				       "1" :
				       "0");
	} else if (is_one_of(node->text, "@const @kderef @kregister")) {
		node->facts->foreign = node->file->origin != FROM_USER;
	}
}

/* Using a private global is foreign from the name up to the whole operation. */
static void lift_foreign(struct copier *c, struct node *node)
{
	const struct node *first = kid(node, node->kind == N_FOREACH);
	bool whole = node->kind == N_INDEX || node->kind == N_IN ||
		     written_variable(node) || node->kind == N_FOREACH ||
		     (node->kind == N_OPERATOR &&
		      (effects_of_node(node) & E_GLOBAL));

	if (!whole || !first->facts->foreign ||
	    (first->kind != N_VARIABLE && first->kind != N_INDEX))
		return;
	if (node->kind == N_FOREACH)
		refuse(c->h, node, O_UNSUPPORTED,
		       "a loop over a tapset's private array cannot be split; leave this probe inline");
	node->facts->foreign = true;
}

static struct node *copy(struct copier *c, const struct node *model)
{
	struct node *node = new_node(c, model);
	const struct node *child;
	struct variable *variable;

	each(child, model->kids)
		list_add(c->h->unit, &node->kids,
			 child ? copy(c, child) : NULL);
	if (node->kind == N_VARIABLE)
		resolve_variable(c, node);
	else if (node->kind == N_CALL)
		resolve_call(c, node);
	else if (node->kind == N_OPERATOR)
		resolve_at_word(c, node);
	else if (node->kind == N_EMBEDDED)
		node->facts->foreign = node->file->origin != FROM_USER;
	lift_foreign(c, node);
	variable = assigned_local(node);
	/*
	 * Some stock aliases set off their own @probewrite(), but only to store
	 * back what they have read.
	 */
	if (variable && !variable->written_in &&
	    node->file->origin != FROM_STOCK)
		variable->written_in = c->layer;
	return node;
}

/* Wraps the user's code in each alias's, the one that the user named first. */
static struct node *copy_layers(struct copier *c, const struct route *route)
{
	struct node *inner, *block;

	if (!route)
		return copy(c, c->h->probe->body);
	inner = copy_layers(c, route->parent);
	if (!route->alias)
		return inner;
	c->layer++;
	block = new_node(c, c->h->probe->body);
	if (route->alias->body)
		list_add(c->h->unit, &block->kids, copy(c, route->alias->body));
	list_add(c->h->unit, &block->kids, inner);
	if (route->alias->epilogue)
		list_add(c->h->unit, &block->kids,
			 copy(c, route->alias->epilogue));
	return block;
}

struct node *copy_node(struct handler *h, const struct node *model)
{
	struct copier c = { .h = h,
			    .scope = h->scope,
			    .blame = model->facts->blame,
			    .layer = 1 };

	return copy(&c, model);
}

void instantiate(struct handler *h)
{
	struct copier c = { .h = h,
			    .scope = new_scope(h),
			    .blame = h->probe->token,
			    .layer = 1 };

	h->scope = c.scope;
	h->scope->body = copy_layers(&c, h->leaf);
}

struct scope *clone_function(struct handler *h, struct node *call,
			     struct declaration *function, unsigned int depth)
{
	struct copier c = { .h = h,
			    .scope = new_scope(h),
			    .blame = call->facts->blame,
			    .layer = 1 };
	const struct parameter *parameter;

	if (depth + function->body->height > 2 * MAX_HEIGHT)
		refuse(h, call, O_UNSUPPORTED,
		       "calls of functions that must be split are nested too deeply here");
	each(parameter, function->parameters) {
		if (g_hash_table_contains(c.scope->by_name, parameter->name))
			refuse(h, call, O_UNSUPPORTED,
			       "'%s' has two parameters named '%s'",
			       function->name, parameter->name);
		local(&c, parameter->name)->parameter = true;
	}
	c.scope->function = function;
	c.scope->caller = call->facts->scope;
	c.scope->body = copy(&c, function->body);
	list_add(h->unit, &h->clones, c.scope);
	c.scope->number = h->clones.count;
	prune(h, c.scope);
	return c.scope;
}
