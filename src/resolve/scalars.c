// SPDX-License-Identifier: GPL-2.0-or-later
#include "resolve/scalars.h"

struct finder {
	struct survey *survey;
	GHashTable *aggregates, *written; /* of names */
};

static void note_name(GHashTable *names, const struct node *node)
{
	if (node && node->kind == N_VARIABLE)
		g_hash_table_add(names, (char *)node->text);
}

/* Only its uses show that a global is an array or a statistic. */
static void scan(struct finder *f, const struct node *node)
{
	const struct node *child;

	if (!node)
		return;
	if (node->kind == N_INDEX || node->kind == N_IN ||
	    (node->kind == N_ASSIGN && same(node->text, "<<<")))
		note_name(f->aggregates, kid(node, 0));
	else if (node->kind == N_FOREACH)
		note_name(f->aggregates, kid(node, 1));
	note_name(f->written, written_variable(node));
	each_kid(child, node)
		scan(f, child);
}

static void scan_source(struct finder *f, const struct source *source)
{
	const struct declaration *declaration;

	each(declaration, source->declarations) {
		scan(f, declaration->body);
		scan(f, declaration->epilogue);
	}
}

/* A global with no first value, which the script writes, is its own business. */
static void add_source(struct finder *f, const struct source *source)
{
	const struct declaration *global;

	each(global, source->declarations) {
		if (global->kind != D_GLOBAL || global->private ||
		    (!global->type &&
		     (*global->suffix ||
		      g_hash_table_contains(f->aggregates, global->name))))
			continue;
		g_ptr_array_add(f->survey->scalars, (char *)global->name);
		if (!global->type)
			g_ptr_array_add(f->survey->unset, (char *)global->name);
		if (source->origin == FROM_USER &&
		    (global->type ||
		     !g_hash_table_contains(f->written, global->name)))
			g_ptr_array_add(f->survey->settings,
					(char *)global->name);
	}
}

void find_scalars(struct program *p, GHashTable *files, struct survey *survey)
{
	struct finder f = { survey, unit_name_table(p->unit),
			    unit_name_table(p->unit) };
	const struct source *source;

	survey->scalars = g_ptr_array_new();
	survey->settings = g_ptr_array_new();
	survey->unset = g_ptr_array_new();
	each(source, p->library.scripts)
		scan_source(&f, source);
	each(source, p->library.scripts)
		add_source(&f, source);
	/* A tapset's locals are no guide to the script's globals. */
	each(source, p->library.tapsets) {
		if (!g_hash_table_contains(files, source))
			continue;
		g_hash_table_remove_all(f.aggregates);
		scan_source(&f, source);
		add_source(&f, source);
	}
}
