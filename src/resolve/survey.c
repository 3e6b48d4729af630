// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Lists what outside itself a script may reach: functions, tracepoints, modules
 * and programs.  It lists too much rather than too little.
 */
#include "resolve/survey.h"

struct surveyor {
	struct program *p;
	struct survey *survey;
	GHashTable *files; /* that stap will take in */
	GHashTable *seen;  /* functions and aliases */
	const struct token *place;
	bool in_kernel_function;
};

static void mention(struct surveyor *s, enum mention_kind kind,
		    const char *module, const char *name)
{
	struct mention added = {
		.kind = kind,
		.module = module,
		.name = name,
		.place = token_place(s->p->unit, s->place),
	};

	g_array_append_val(s->survey->mentions, added);
}

/* NULL unless it is a string with nothing in it to interpret. */
static const char *unquote(struct surveyor *s, const char *literal)
{
	size_t length = literal ? strlen(literal) : 0;

	if (length < 2 || literal[0] != '"' ||
	    strcspn(literal + 1, "\"\\{") != length - 2)
		return NULL;
	return unit_copy(s->p->unit, literal + 1, length - 2);
}

static const struct component *component_of(const struct point *point,
					    const char *names)
{
	const struct component *component;

	each(component, point->components)
		if (is_one_of(component->name, names))
			return component;
	return NULL;
}

/* Anything will do for an argument that we cannot read. */
static const char *pattern_of(struct surveyor *s,
			      const struct component *component)
{
	return unquote(s, component->argument) ?: "*";
}

static void survey_function(struct surveyor *s, const struct point *point,
			    const char *module)
{
	const struct component *function = component_of(point, "function");
	const struct component *inside =
		component_of(point, "statement inline label callee callees");
	const char *name = function ? pattern_of(s, function) : "";

	s->in_kernel_function = true;
	mention(s, M_TYPES, module, NULL);
	if (inside)
		mention(s, M_DWARF, module,
			unit_printf(s->p->unit, ".%s", inside->name));
	else if (component_of(point, "exported"))
		mention(s, M_DWARF, module, ".exported");
	else if (strchr(name, '@'))
		mention(s, M_DWARF, module, "a source file's name");
	else if (function && function->argument && *function->argument != '"')
		mention(s, M_DWARF, module, "an address");
	else
		mention(s,
			component_of(point, "call return") ? M_CALL :
							     M_FUNCTION,
			module, name);
}

static void survey_leaf(struct surveyor *s, const struct point *point)
{
	const struct component *first = first_component(point);
	const struct component *trace = component_of(point, "trace");
	const struct component *component;
	const char *program = unquote(s, first->argument);

	each(component, point->components)
		s->survey->open_ended |= !!strchr(component->name, '*');
	if (trace) {
		mention(s, M_TRACEPOINT, NULL, pattern_of(s, trace));
	} else if (is_one_of(first->name, "kernel module")) {
		if (component_of(point, "function statement"))
			survey_function(s, point,
					first->argument ? pattern_of(s, first) :
							  "kernel");
		else
			mention(s, M_TYPES, "kernel", NULL);
	} else if (is_one_of(first->name, "process perf")) {
		/* The name may come from -c, or from another file. */
		component = component_of(point, "process");
		if (component)
			mention(s, M_PROGRAM, NULL,
				component == first && program &&
						!component_of(point,
							      "library") ?
					program :
					"*");
	} else if (
		!is_one_of(
			first->name,
			"begin end error never timer procfs input kprobe netfilter " CARRIER)) {
		s->survey->open_ended = true;
	}
}

/* Of a cast or @var: "kernel<linux/sched.h>:nfs:/bin/ls". */
static void survey_modules(struct surveyor *s, const char *literal)
{
	char *rest = (char *)(literal ? unquote(s, literal) ?: "*" : "kernel");
	const char *word;

	rest = unit_copy(s->p->unit, rest, strlen(rest));
	while ((word = strsep(&rest, ":"))) {
		if (g_str_has_prefix(word, "kernel<"))
			continue;
		if (strpbrk(word, "</"))
			mention(s, M_PROGRAM, NULL, *word == '/' ? word : "*");
		else
			mention(s, M_TYPES, word, NULL);
	}
}

static void survey_code(struct surveyor *s, const struct node *node,
			bool in_kernel)
{
	const struct node *child;

	if (!node)
		return;
	if ((node->kind == N_CAST || node->kind == N_AT_VAR) &&
	    (node->module || in_kernel))
		survey_modules(s, node->module);
	if (node->kind == N_AT_VAR &&
	    (node->module ? !strchr(node->module, '/') : in_kernel))
		mention(s, M_DWARF, "kernel", "@var");
	if (node->kind == N_TARGET && s->in_kernel_function &&
	    (g_str_has_prefix(node->text, "$$vars") ||
	     g_str_has_prefix(node->text, "$$locals")))
		mention(s, M_DWARF, "kernel", node->text);
	each_kid(child, node)
		survey_code(s, child, in_kernel);
}

static void survey_declaration(struct surveyor *s,
			       const struct declaration *declaration,
			       bool in_kernel)
{
	g_hash_table_add(s->files, (void *)declaration->file);
	if (!g_hash_table_add(s->seen, (void *)declaration))
		return;
	survey_code(s, declaration->body, in_kernel);
	survey_code(s, declaration->epilogue, in_kernel);
}

static void survey_part(struct surveyor *s, const struct part *part)
{
	const struct declaration *declaration;
	const struct route *leaf, *route;
	bool in_kernel = false;

	s->in_kernel_function = false;
	g_hash_table_remove_all(s->seen);
	s->place = first_component(part->points.items[0])->token;
	each(leaf, part->leaves) {
		survey_leaf(s, &leaf->point);
		in_kernel |= !component_of(&leaf->point, "function") ||
			     !component_of(&leaf->point, "process");
	}
	survey_declaration(s, part->probe, in_kernel);
	each(leaf, part->leaves)
		for (route = leaf; route; route = route->parent)
			if (route->alias)
				survey_declaration(s, route->alias, in_kernel);
	each(declaration, part->usage.calls)
		survey_declaration(s, declaration, in_kernel);
	each(declaration, part->usage.reads)
		g_hash_table_add(s->files, (void *)declaration->file);
}

void take_survey(struct program *p, struct survey *survey)
{
	struct surveyor s = { .p = p,
			      .survey = survey,
			      .files = unit_pointer_table(p->unit),
			      .seen = unit_pointer_table(p->unit) };
	GHashTable *done = unit_pointer_table(p->unit);
	struct part *part;
	guint before;

	survey->open_ended = false;
	each(part, p->parts)
		survey_part(&s, part);
	/* With a tapset come its own probes, and what they use. */
	do {
		before = g_hash_table_size(done);
		each(part, p->tapset_parts)
			if (g_hash_table_contains(s.files, part->probe->file) &&
			    g_hash_table_add(done, part))
				survey_part(&s, part);
	} while (g_hash_table_size(done) != before);
}
