// SPDX-License-Identifier: GPL-2.0-or-later
#include "btf_gaps.h"

#include "btf/btf.h"
#include "btf_tree.h"

#include <fnmatch.h>
#include <string.h>

/* What BTF stands in for in the kernel, or in the modules that match a pattern. */
struct target {
	bool by_btf;
	/* From a function's name to the reason. */
	GHashTable *doubts, *slight_doubts;
};

struct search {
	struct job *job;
	bool keep_dwarf;
	const char *remedy;
	GString *warnings;
	GHashTable *targets;
	GHashTable *told; /* once for each probe and kind of gap is enough */
	enum gap worst;
};

static G_GNUC_PRINTF(4, 5) void tell(struct search *s, enum gap gap,
				     const struct mention *mention,
				     const char *format, ...)
{
	va_list args;

	s->worst = MAX(s->worst, gap);
	if (!g_hash_table_add(s->told,
			      g_strconcat(gap == SURE_GAP ? mention->place : "",
					  format, NULL)))
		return;
	g_string_append_printf(s->warnings, "%s: warning: ", mention->place);
	va_start(args, format);
	g_string_append_vprintf(s->warnings, format, args);
	va_end(args);
	g_string_append_printf(s->warnings, "%s\n", s->remedy);
}

static void read_doubts(struct target *target, const char *file)
{
	g_autofree char *path = g_strconcat(file, DOUBTS_SUFFIX, NULL);
	g_autofree char *text = NULL;
	char *rest, *name;

	target->by_btf = true;
	g_file_get_contents(path, &text, NULL, NULL);
	for (rest = text; (name = strsep(&rest, "\t")) && rest;) {
		const char *reason = strsep(&rest, "\n");

		g_hash_table_insert(g_str_has_prefix(reason, DOUBT_IS_SLIGHT) ?
					    target->slight_doubts :
					    target->doubts,
				    g_strdup(name), g_strdup(reason));
	}
}

static void target_free(void *data)
{
	struct target *target = data;

	g_hash_table_unref(target->doubts);
	g_hash_table_unref(target->slight_doubts);
	g_free(target);
}

/* A module that is named by its path is the user's own, and is left as it is. */
static const struct target *target_of(struct search *s,
				      const struct mention *mention)
{
	struct target *target =
		g_hash_table_lookup(s->targets, mention->module);
	const char *tree = s->job->btf_tree;
	bool *kept = s->keep_dwarf ? &s->job->module_by_dwarf : NULL;
	g_autoptr(GPtrArray) files = g_ptr_array_new_with_free_func(g_free);
	g_autoptr(GError) error = NULL;

	if (target)
		return target;
	target = g_new0(struct target, 1);
	target->doubts =
		g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
	target->slight_doubts =
		g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
	g_hash_table_insert(s->targets, (char *)mention->module, target);
	if (g_str_equal(mention->module, "kernel"))
		g_ptr_array_add(files, g_build_filename(tree, "vmlinux", NULL));
	else if (strstr(mention->module, ".ko"))
		s->job->module_by_dwarf = true;
	else if (!btf_tree_add_modules(s->job->kernels->pdata[0], tree,
				       mention->module, kept, files, &error))
		tell(s, SURE_GAP, mention,
		     "%s, so its variables and types are unknown; ",
		     error->message);
	for (guint i = 0; i < files->len; i++)
		read_doubts(target, files->pdata[i]);
	return target;
}

/* How many of the names match, and the first of those in the alphabet. */
static unsigned int count_matches(GHashTable *names, const char *pattern,
				  const char **first)
{
	unsigned int count = 0;
	GHashTableIter all;
	void *name;

	*first = pattern;
	if (!strpbrk(pattern, "*?["))
		return g_hash_table_contains(names, pattern);
	g_hash_table_iter_init(&all, names);
	while (g_hash_table_iter_next(&all, &name, NULL))
		if (!fnmatch(pattern, name, 0) &&
		    (!count++ || strcmp(name, *first) < 0))
			*first = name;
	return count;
}

static void check_doubts(struct search *s, const struct target *target,
			 const struct mention *mention)
{
	const char *first;
	unsigned int count =
		count_matches(target->doubts, mention->name, &first);

	if (count == 1)
		tell(s, SURE_GAP, mention,
		     "BTF cannot be trusted for %s(), since %s; its hits or arguments may be missing, so ",
		     first,
		     (const char *)g_hash_table_lookup(target->doubts, first));
	else if (count)
		tell(s, SURE_GAP, mention,
		     "BTF cannot be trusted for %u of these functions, such as %s(), since %s; their hits or arguments may be missing, so ",
		     count, first,
		     (const char *)g_hash_table_lookup(target->doubts, first));
	else if (count_matches(target->slight_doubts, mention->name, &first))
		tell(s, POSSIBLE_GAP, mention,
		     "%s() is static, and this kernel's BTF gives a few such functions the arguments of an inlined namesake; compare -L with its source, or ",
		     first);
}

static void check(struct search *s, const struct mention *mention)
{
	const struct target *target =
		mention->module ? target_of(s, mention) : NULL;

	if (!target || !target->by_btf || mention->kind == M_TYPES)
		return;
	if (mention->kind == M_DWARF) {
		tell(s, SURE_GAP, mention,
		     "%s needs DWARF, and the kernel's types come from BTF; ",
		     mention->name);
		return;
	}
	check_doubts(s, target, mention);
	if (mention->kind == M_FUNCTION)
		tell(s, POSSIBLE_GAP, mention,
		     "BTF does not list inlined copies, so any of %s() go unprobed; add .call to accept that, or ",
		     mention->name);
}

enum gap btf_find_gaps(struct job *job, bool keep_dwarf, const char *remedy,
		       GString *warnings)
{
	g_autoptr(GHashTable) targets = g_hash_table_new_full(
		g_str_hash, g_str_equal, NULL, target_free);
	g_autoptr(GHashTable) told =
		g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	struct search s = { job,     keep_dwarf, remedy, warnings,
			    targets, told,	 NO_GAP };
	const GArray *mentions = job->survey.mentions;

	for (guint i = 0; mentions && i < mentions->len; i++)
		check(&s, &g_array_index(mentions, struct mention, i));
	return s.worst;
}
