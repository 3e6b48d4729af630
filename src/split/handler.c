// SPDX-License-Identifier: GPL-2.0-or-later
#include "split/handler.h"

#include <stdarg.h>

void refuse(struct handler *h, const struct node *node, enum obstacle obstacle,
	    const char *format, ...)
{
	const struct token *token = node->token;
	const char *message;
	va_list args;
	char *text;

	va_start(args, format);
	text = g_strdup_vprintf(format, args);
	va_end(args);
	message = unit_printf(h->unit, "%s", text);
	g_free(text);
	h->obstacle = obstacle;
	if (token == node->facts->blame)
		fail(h->unit, token, "%s", message);
	fail(h->unit, node->facts->blame, "%s (at %s:%u:%u)", message,
	     token->source->name, token->line, token->column);
}

void walk(const struct node *node,
	  bool (*visit)(const struct node *node, void *data), void *data)
{
	const struct node *child;

	if (!visit(node, data))
		return;
	each_kid(child, node)
		walk(child, visit, data);
	if (node->facts->callee)
		walk(node->facts->callee->body, visit, data);
}

static void find_module(struct handler *h)
{
	const struct component *component;

	each(component, h->leaf->point.components) {
		h->user_space |= same(component->name, "process");
		if (is_one_of(component->name, "module process library") &&
		    component->argument && component->argument[0] == '"' &&
		    !strchr(component->argument, '*'))
			h->module = component->argument;
	}
	if (!h->module && !h->user_space)
		h->module = "\"kernel\"";
}

static void run_stages(void *data)
{
	struct handler *h = data;

	find_module(h);
	instantiate(h);
	prune(h, h->scope);
	hoist_variables(h);
	bind_handler(h);
	find_needs(h);
	lay_out(h);
}

bool is_unasked_late(const struct node *node)
{
	return node->facts->role == R_LATE && !node->facts->requested &&
	       node->facts->used;
}

static bool find_late(const struct node *node, void *data)
{
	const struct node **found = data;

	if (!*found && is_unasked_late(node))
		*found = node;
	return !*found;
}

const struct node *first_late_read(const struct handler *h)
{
	const struct node *found = NULL;

	walk(h->scope->body, find_late, &found);
	return found;
}

static struct handler *new_handler(struct library *library,
				   const struct declaration *probe,
				   const struct route *leaf)
{
	struct handler *h = NEW(library->unit, struct handler);

	h->library = library;
	h->unit = library->unit;
	h->probe = probe;
	h->leaf = leaf;
	return h;
}

/* NULL on failure, with the complaint left in the unit. */
struct handler *split_handler(struct library *library,
			      const struct declaration *probe,
			      const struct route *leaf, enum obstacle *obstacle)
{
	struct handler *h = new_handler(library, probe, leaf);
	struct handler *eager;

	if (!attempt(h->unit, run_stages, h)) {
		*obstacle = h->obstacle;
		return NULL;
	}
	if (!first_late_read(h))
		return h;
	/*
	 * The address may come from a function that is the body's in all else.
	 */
	eager = new_handler(library, probe, leaf);
	eager->eager = true;
	return attempt(h->unit, run_stages, eager) ? eager : h;
}
