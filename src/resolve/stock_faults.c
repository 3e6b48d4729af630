// SPDX-License-Identifier: GPL-2.0-or-later
#include "resolve/stock_faults.h"
#include "resolve/stock_functions.h"

#include <fnmatch.h>

#include "syntax/print.h"

/* A point that stap itself knows, with an inline handler and no condition. */
struct handler {
	const struct part *part;
	const char *point;
	const char *name; /* what pn() should give */
};

struct handlers {
	struct program *p;
	struct survey *survey;
	GHashTable *first; /* point to its first handler */
	struct list all, wild;
};

typedef bool node_test(const struct node *node);

static void note(struct program *p, struct survey *survey,
		 enum stock_fault fault, const struct token *token)
{
	if (!survey->faults[fault])
		survey->faults[fault] = token_place(p->unit, token);
}

static const struct node *find_node(const struct node *node, node_test *test)
{
	const struct node *child, *found;

	if (!node || test(node))
		return node;
	each_kid(child, node)
		if ((found = find_node(child, test)))
			return found;
	return NULL;
}

static bool deletes_whole(const struct node *node)
{
	return node->kind == N_DELETE && sure_kid(node, 0)->kind == N_VARIABLE;
}

static bool asks_its_name(const struct part *part)
{
	const struct declaration *function;

	each(function, part->usage.calls)
		if (function->file->origin != FROM_USER &&
		    (facts_of_name(function->name)->traits & S_NAMES_PROBE))
			return true;
	return false;
}

static bool may_coincide(const struct handler *a, const struct handler *b)
{
	return !fnmatch(a->point, b->point, FNM_NOESCAPE) ||
	       !fnmatch(b->point, a->point, FNM_NOESCAPE);
}

/* An earlier handler that stap may merge this one into, or NULL. */
static const struct handler *leader_of(const struct handlers *s,
				       const struct handler *handler)
{
	const struct list *others =
		strchr(handler->point, '*') ? &s->all : &s->wild;
	const struct handler *other =
		g_hash_table_lookup(s->first, handler->point);

	if (other)
		return other;
	each(other, *others)
		if (may_coincide(other, handler))
			return other;
	return NULL;
}

/* Without a tracepoint's system or a function's file, which stap fills in. */
static const char *spell_point(struct unit *unit, const struct point *point)
{
	g_autoptr(GRegex) detail =
		g_regex_new("(?<=trace\\(\")[^\":]*:|@[^\"]*(?=\"\\))",
			    G_REGEX_RAW, 0, NULL);
	const char *whole = point_to_string(unit, point);
	g_autofree char *bare =
		g_regex_replace_literal(detail, whole, -1, 0, "", 0, NULL);

	return unit_copy(unit, bare, strlen(bare));
}

static void note_named(struct handlers *s, const struct part *part,
		       const char *kind)
{
	const char *kinds = s->survey->named_kinds ?: " ";

	note(s->p, s->survey, FAULT_MERGED_NAME, part->probe->token);
	if (!is_one_of(kind, kinds))
		s->survey->named_kinds =
			unit_printf(s->p->unit, "%s%s ", kinds, kind);
}

static void add_handler(struct handlers *s, const struct part *part,
			const struct route *leaf, bool fallback)
{
	struct unit *unit = s->p->unit;
	const struct route *named = named_route(leaf);
	struct handler *handler = NEW(unit, struct handler);
	const struct handler *leader;
	const struct node *deletion;

	handler->part = part;
	handler->point = spell_point(unit, &leaf->point);
	handler->name = named ? point_to_string(unit, &named->point) : "";
	leader = leader_of(s, handler);
	if (!leader) {
		g_hash_table_insert(s->first, (char *)handler->point, handler);
		list_add(unit, &s->all, handler);
		if (strchr(handler->point, '*'))
			list_add(unit, &s->wild, handler);
		return;
	}
	/* An alias may fall back to a point that it has already tried. */
	if (fallback && leader->part == part &&
	    same(leader->name, handler->name))
		return;
	if (!same(leader->name, handler->name) && asks_its_name(part))
		note_named(s, part, first_component(&leaf->point)->name);
	deletion = find_node(part->probe->body, deletes_whole);
	if (deletion)
		note(s->p, s->survey, FAULT_MERGED_DELETE, deletion->token);
}

/* Only stap knows whether it will fall back to what follows a '!'. */
static void add_routes(struct handlers *s, const struct part *part,
		       const struct list *routes, bool fallback)
{
	const struct route *route;

	each(route, *routes) {
		if (route->children.count && !route->point.condition)
			add_routes(s, part, &route->children, fallback);
		else if (!route->point.condition)
			add_handler(s, part, route, fallback);
		fallback |= route->point.sufficient;
	}
}

void find_merge_faults(struct program *p, const struct list *parts,
		       struct survey *survey)
{
	g_autoptr(GHashTable) first = g_hash_table_new(g_str_hash, g_str_equal);
	struct handlers s = { .p = p, .survey = survey, .first = first };
	const struct part *part;

	if (!p->unit->request->merges_handlers)
		return;
	each(part, *parts)
		add_routes(&s, part, &part->routes, false);
}

static bool is_open_join(const struct node *node)
{
	return is_join(node) && !node->bracketed;
}

/* Whether stap would shorten this chain of strings. */
static bool folds(const struct node *join)
{
	for (;; join = sure_kid(join, 0)) {
		const struct node *rest = sure_kid(join, 0);
		const struct node *right = sure_kid(join, 1);
		const struct node *left =
			is_open_join(rest) ? sure_kid(rest, 1) : rest;

		if ((left->kind == N_LITERAL && right->kind == N_LITERAL) ||
		    (left->kind == N_LITERAL && same(left->text, "\"\"")) ||
		    (right->kind == N_LITERAL && same(right->text, "\"\"")))
			return true;
		if (!is_open_join(rest))
			return false;
	}
}

static bool joins_folding_join(const struct node *node)
{
	const struct node *piece;

	if (!is_join(node))
		return false;
	each_kid(piece, node)
		if (is_join(piece) && piece->bracketed && folds(piece))
			return true;
	return false;
}

void find_endless_folds(struct program *p, struct survey *survey)
{
	const struct declaration *declaration;
	const struct source *script;
	const struct node *join;

	each(script, p->library.scripts)
		each(declaration, script->declarations)
			if ((join = find_node(declaration->body,
					      joins_folding_join)))
				note(p, survey, FAULT_ENDLESS_FOLD,
				     join->token);
}
