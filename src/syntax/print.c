// SPDX-License-Identifier: GPL-2.0-or-later
#include "syntax/print.h"

#include <stdarg.h>

struct text *text_new(struct unit *unit)
{
	struct text *text = NEW(unit, struct text);

	text->unit = unit;
	text->bytes = "";
	return text;
}

void put(struct text *text, const char *string)
{
	size_t length = strlen(string);

	if (text->length + length >= text->capacity) {
		const char *old = text->bytes;

		text->capacity = 2 * (text->length + length) + 64;
		text->bytes = unit_alloc(text->unit, text->capacity);
		memcpy(text->bytes, old, text->length);
	}
	memcpy(text->bytes + text->length, string, length + 1);
	text->length += length;
}

void putf(struct text *text, const char *format, ...)
{
	va_list args;
	char *string;

	va_start(args, format);
	string = g_strdup_vprintf(format, args);
	va_end(args);
	put(text, string);
	g_free(string);
}

static void mark_at(struct text *text, size_t offset, const struct token *token)
{
	struct mark *added = NEW(text->unit, struct mark);

	*added = (struct mark){ offset, token };
	list_add(text->unit, &text->marks, added);
}

void mark(struct text *text, const struct token *token)
{
	mark_at(text, text->length, token);
}

void put_text(struct text *text, const struct text *more)
{
	const struct mark *old;

	each(old, more->marks)
		mark_at(text, text->length + old->offset, old->token);
	put(text, more->bytes);
}

static void put_marked(struct text *text, const struct token *token,
		       const char *string)
{
	mark(text, token);
	put(text, string);
}

static void print_list(struct text *text, const struct node *node,
		       unsigned int first, const char *open, const char *close)
{
	put(text, open);
	for (unsigned int i = first; i < node->kids.count; i++) {
		if (i > first)
			put(text, ", ");
		print_node(text, kid(node, i));
	}
	put(text, close);
}

static void print_access(struct text *text, const struct node *node)
{
	bool pointer = node->kind == N_CAST || node->kind == N_AUTOCAST;

	put(text, node->address ? "(&" : "");
	mark(text, node->token);
	if (node->kind == N_TARGET) {
		put(text, node->text);
	} else if (node->kind == N_AUTOCAST) {
		put(text, "(");
		print_node(text, kid(node, 0));
		put(text, ")");
	} else {
		put(text, pointer ? "@cast(" : "@var(");
		if (pointer) {
			print_node(text, kid(node, 0));
			put(text, ", ");
		}
		put(text, node->text);
		if (node->module)
			putf(text, ", %s", node->module);
		put(text, ")");
	}
	for (unsigned int i = pointer; i < node->kids.count; i++)
		print_node(text, kid(node, i));
	put(text, node->address ? ")" : "");
}

static void print_joined(struct text *text, const struct node *join);

static void print_piece(struct text *text, const struct node *node)
{
	if (text->hook && text->hook(text, node))
		return;
	if (is_join(node))
		print_joined(text, node);
	else if (is_wrapper(node))
		print_piece(text, sure_kid(node, 0));
	else
		print_plain(text, node);
}

/* With no inner brackets: SystemTap 5.6 never finishes folding ("a" . "b") . c. */
static void print_joined(struct text *text, const struct node *join)
{
	print_piece(text, sure_kid(join, 0));
	put(text, " ");
	put_marked(text, join->token, ". ");
	print_piece(text, sure_kid(join, 1));
}

/* Every operator gets brackets, so precedence never comes into it. */
static void print_operation(struct text *text, const struct node *node)
{
	put(text, "(");
	if (node->kind == N_IN) {
		print_list(text, node, 1, "[", "] ");
		put_marked(text, node->token, "in ");
		print_node(text, kid(node, 0));
	} else if (is_join(node)) {
		print_joined(text, node);
	} else if (node->kids.count == 1 && !node->postfix) {
		put_marked(text, node->token, node->text);
		put(text, " ");
		print_node(text, kid(node, 0));
	} else {
		print_node(text, kid(node, 0));
		put(text, " ");
		put_marked(text, node->token, node->text);
		for (unsigned int i = 1; i < node->kids.count; i++) {
			put(text, i == 1 ? " " : " : ");
			print_node(text, kid(node, i));
		}
	}
	put(text, ")");
}

void print_braced(struct text *text, const struct node *statement)
{
	if (statement->kind == N_BLOCK) {
		print_node(text, statement);
		return;
	}
	put(text, "{\n");
	print_node(text, statement);
	put(text, "}\n");
}

static void print_keys(struct text *text, const struct node *keys)
{
	const struct node *key;
	const char *before = "[";

	each_kid(key, keys) {
		put(text, key->value ? "" : before);
		print_node(text, key);
		if (key->sort)
			putf(text, " %c", key->sort);
		if (key->value)
			put(text, " = ");
		else
			before = ", ";
	}
	put(text, "]");
}

static void print_loop(struct text *text, const struct node *node)
{
	mark(text, node->token);
	if (node->kind == N_FOREACH) {
		put(text, "foreach (");
		print_keys(text, kid(node, 0));
		put(text, " in ");
		print_node(text, kid(node, 1));
		putf(text, " %s", node->text);
		if (kid(node, 2)) {
			put(text, " limit ");
			print_node(text, kid(node, 2));
		}
	} else {
		put(text, "for (");
		for (unsigned int i = 0; i < 3; i++) {
			put(text, i ? "; " : "");
			if (kid(node, i))
				print_node(text, i == 1 ? kid(node, i) :
							  kid(kid(node, i), 0));
		}
	}
	put(text, ") ");
	print_braced(text, kid(node, 3));
}

static void print_statement(struct text *text, const struct node *node)
{
	const struct node *statement;

	switch (node->kind) {
	case N_BLOCK:
		put_marked(text, node->token, "{\n");
		each_kid(statement, node)
			print_node(text, statement);
		put(text, "}\n");
		break;
	case N_IF:
		put_marked(text, node->token, "if (");
		print_node(text, kid(node, 0));
		put(text, ") ");
		print_braced(text, kid(node, 1));
		if (kid(node, 2)) {
			put(text, "else ");
			print_braced(text, kid(node, 2));
		}
		break;
	case N_FOR:
	case N_FOREACH:
		print_loop(text, node);
		break;
	case N_TRY:
		put_marked(text, node->token, "try ");
		print_braced(text, kid(node, 0));
		put(text, "catch ");
		if (kid(node, 1)) {
			put(text, "(");
			print_node(text, kid(node, 1));
			put(text, ") ");
		}
		print_braced(text, kid(node, 2));
		break;
	default:
		put_marked(text, node->token,
			   node->kind == N_STATEMENT ? "" : node->text);
		if (kid(node, 0)) {
			put(text, node->kind == N_STATEMENT ? "" : " ");
			print_node(text, kid(node, 0));
		}
		put(text, ";\n");
	}
}

void print_plain(struct text *text, const struct node *node)
{
	if (node->kind >= N_BLOCK) {
		print_statement(text, node);
	} else if (is_target_access(node)) {
		print_access(text, node);
	} else if (node->kind >= N_IN && node->kind <= N_CREMENT) {
		print_operation(text, node);
	} else if (is_wrapper(node)) {
		print_node(text, kid(node, 0));
	} else if (node->kind == N_INDEX) {
		print_node(text, kid(node, 0));
		print_list(text, node, 1, "[", "]");
	} else if (node->kind == N_SUBSCRIPT) {
		mark(text, node->token);
		print_list(text, node, 0, "[", "]");
	} else {
		put_marked(text, node->token, node->text);
		if (node->kind >= N_CALL && node->kind <= N_OPERATOR)
			print_list(text, node, 0, "(", ")");
	}
}

void print_node(struct text *text, const struct node *node)
{
	if (!text->hook || !text->hook(text, node))
		print_plain(text, node);
}

void print_point_name(struct text *text, const struct point *point)
{
	const struct component *component;

	each(component, point->components) {
		put(text, component_index ? "." : "");
		put_marked(text, component->token, component->name);
		if (component->argument)
			putf(text, "(%s)", component->argument);
	}
}

void print_point_suffix(struct text *text, const struct point *point)
{
	if (point->optional)
		put(text, point->sufficient ? " !" : " ?");
	if (point->condition) {
		put(text, " if (");
		print_node(text, point->condition);
		put(text, ")");
	}
}

static void print_points(struct text *text, const struct list *points)
{
	const struct point *point;

	each(point, *points) {
		put(text, point_index ? ", " : "");
		print_point_name(text, point);
		print_point_suffix(text, point);
	}
}

static void print_probe(struct text *text, const struct declaration *probe)
{
	const struct point *name;

	put_marked(text, probe->token, "probe ");
	each(name, probe->alias_names) {
		print_point_name(text, name);
		put(text, probe->body ? " = " : " += ");
	}
	print_points(text, &probe->points);
	put(text, " ");
	if (probe->body)
		print_node(text, probe->body);
	if (probe->epilogue) {
		put(text, probe->body ? ", " : "");
		print_node(text, probe->epilogue);
	}
}

static void print_function(struct text *text,
			   const struct declaration *function)
{
	static const char *const types[] = { "", ":long", ":string" };
	const struct parameter *parameter;

	put(text, "function ");
	put_marked(text, function->token, function->name);
	putf(text, "%s(", types[function->type]);
	each(parameter, function->parameters)
		putf(text, "%s%s%s", parameter_index ? ", " : "",
		     parameter->name, types[parameter->type]);
	putf(text, ")%s ", function->suffix);
	print_node(text, function->body);
}

void print_declaration(struct text *text, const struct declaration *declaration)
{
	put(text, declaration->private ? "private " : "");
	if (declaration->kind == D_FUNCTION) {
		print_function(text, declaration);
	} else if (declaration->kind == D_GLOBAL) {
		put(text, "global ");
		put_marked(text, declaration->token, declaration->name);
		putf(text, "%s;", declaration->suffix);
	} else if (declaration->kind == D_EMBEDDED) {
		put_marked(text, declaration->token, declaration->name);
	} else {
		print_probe(text, declaration);
	}
	put(text, "\n");
}

const char *node_to_string(struct unit *unit, const struct node *node)
{
	struct text *text = text_new(unit);

	print_node(text, node);
	return text->bytes;
}

const char *point_to_string(struct unit *unit, const struct point *point)
{
	struct text *text = text_new(unit);

	print_point_name(text, point);
	return text->bytes;
}
