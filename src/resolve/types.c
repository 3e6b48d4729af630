// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Whether a value is a number or a string, which decides how it is stored. stap
 * checks the generated script again, so a wrong guess cannot pass unnoticed.
 */
#include "resolve/effects.h"

/* The budget keeps cycles, and scripts built to be awkward, cheap. */
#define MAX_STEPS 200000
#define MAX_DEPTH 500

struct typing {
	const struct library *library;
	unsigned int steps, depth;
};

/* Where names are looked up; call and outer give the arguments' types. */
struct place {
	const struct node *body;
	const struct declaration *function;
	const struct node *call;
	const struct place *outer;
	const char *following; /* a variable whose type is being sought */
};

static enum type infer(struct typing *t, const struct node *node,
		       const struct place *place);

static enum type type_of_c(const char *code, bool function)
{
	if (!function)
		return strstr(code, "/* string */") ? TYPE_STRING : TYPE_LONG;
	if (strstr(code, "MAXSTRINGLEN") && strstr(code, "STAP_RETVALUE"))
		return TYPE_STRING;
	return strstr(code, "STAP_RETVALUE") || strstr(code, "STAP_RETURN") ?
		       TYPE_LONG :
		       TYPE_NONE;
}

/* The first known type that a return, or else an assignment to name, gives. */
static enum type search(struct typing *t, const struct node *node,
			const char *name, const struct place *place)
{
	const struct node *variable = name ? written_variable(node) : NULL;
	const struct node *child;
	enum type type = TYPE_NONE;

	if (++t->steps > MAX_STEPS)
		return TYPE_NONE;
	if (!name && node->kind == N_RETURN && kid(node, 0))
		type = infer(t, kid(node, 0), place);
	else if (variable && node->kind != N_DELETE &&
		 same(variable->text, name))
		type = infer(t, node, place);
	else if (name && node->kind == N_TRY && kid(node, 1) &&
		 same(kid(node, 1)->text, name))
		type = TYPE_STRING;
	t->depth++;
	each_kid(child, node)
		if (!type && t->depth < MAX_DEPTH + MAX_HEIGHT)
			type = search(t, child, name, place);
	t->depth--;
	return type;
}

static enum type type_of_call(struct typing *t, const struct node *call,
			      const struct place *place)
{
	struct list functions = callees(t->library, call);
	struct declaration *function;

	each(function, functions) {
		struct summary *summary = summary_of(t->library, function);
		const struct place inner = { function->body, function, call,
					     place, NULL };
		enum type type =
			function->type ? function->type : summary->type;

		if (!type && function->body->kind == N_EMBEDDED) {
			type = type_of_c(function->body->text, true);
		} else if (!type && !summary->typing) {
			summary->typing = true;
			type = summary->type =
				search(t, function->body, NULL, &inner);
			summary->typing = false;
		}
		if (type)
			return type;
	}
	return TYPE_NONE;
}

static enum type type_of_variable(struct typing *t, const struct node *node,
				  const struct place *place)
{
	struct place inner = *place;
	const struct parameter *parameter;
	struct declaration *global;
	enum type type;

	if (place->following && same(place->following, node->text))
		return TYPE_NONE;
	inner.following = node->text;
	if (place->function) {
		each(parameter, place->function->parameters) {
			if (!same(parameter->name, node->text))
				continue;
			type = parameter->type;
			if (!type && place->call)
				type = infer(t,
					     kid(place->call, parameter_index),
					     place->outer);
			return type ? type :
				      search(t, place->body, node->text,
					     &inner);
		}
	}
	global = library_global(t->library, node->text, node->file);
	if (!global)
		return search(t, place->body, node->text, &inner);
	if (global->type || !global->global || !global->global->assigned)
		return global->type;
	inner = (struct place){ .function = global->global->assigned_in,
				.following = node->text };
	inner.body =
		global->global->assigned_within ?: global->global->assigned;
	return infer(t, global->global->assigned, &inner);
}

static bool is_pretty(const struct node *access)
{
	const struct node *last = kid(access, access->kids.count - 1);

	if (last && last->kind == N_MEMBER)
		return g_str_has_suffix(last->text, "$");
	return access->kind == N_TARGET && strchr(access->text + 1, '$');
}

static enum type infer_here(struct typing *t, const struct node *node,
			    const struct place *place)
{
	enum type type;

	if (is_target_access(node))
		return is_pretty(node) ? TYPE_STRING : TYPE_LONG;
	switch (node->kind) {
	case N_LITERAL:
		return node->text[0] == '"' ? TYPE_STRING : TYPE_LONG;
	case N_VARIABLE:
		return type_of_variable(t, node, place);
	case N_INDEX:
		return infer(t, kid(node, 0), place);
	case N_ASSIGN:
	case N_BINARY:
		if (same(node->text, "="))
			return infer(t, kid(node, 1), place);
		return node->text[0] == '.' ? TYPE_STRING : TYPE_LONG;
	case N_TERNARY:
		type = infer(t, kid(node, 1), place);
		return type ? type : infer(t, kid(node, 2), place);
	case N_CALL:
		return type_of_call(t, node, place);
	case N_PRINT:
		return node->text[0] == 's' ? TYPE_STRING : TYPE_NONE;
	case N_EMBEDDED:
		return type_of_c(node->text, false);
	case N_OPERATOR:
		if (is_one_of(node->text, "@entry @late @at_hit"))
			return infer(t, kid(node, 0), place);
		return same(node->text, "@enumname") ? TYPE_STRING : TYPE_LONG;
	default:
		return TYPE_LONG;
	}
}

static enum type infer(struct typing *t, const struct node *node,
		       const struct place *place)
{
	enum type type = TYPE_NONE;

	if (++t->depth < MAX_DEPTH && ++t->steps < MAX_STEPS)
		type = infer_here(t, node, place);
	t->depth--;
	return type;
}

enum type type_of(const struct library *library, const struct node *node,
		  const struct node *body, const struct declaration *function)
{
	struct typing t = { .library = library };

	return infer(&t, node,
		     &(struct place){ .body = body, .function = function });
}

static bool has_valued_return(const struct node *node)
{
	const struct node *child;

	if (node->kind == N_RETURN)
		return kid(node, 0);
	each_kid(child, node)
		if (child->kind >= N_BLOCK && has_valued_return(child))
			return true;
	return false;
}

bool returns_nothing(const struct library *library, const struct node *call)
{
	struct list functions = callees(library, call);
	const struct declaration *function;

	each(function, functions) {
		const struct node *body = function->body;

		if (function->type ||
		    (body->kind == N_EMBEDDED ? type_of_c(body->text, true) :
						has_valued_return(body)))
			return false;
	}
	return true;
}
