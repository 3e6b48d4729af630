// SPDX-License-Identifier: GPL-2.0-or-later
#include "globals.h"

#include "driver/host/complain.h"
#include "driver/host/files.h"
#include "driver/host/paths.h"

#include <string.h>

static void add_parameters(GPtrArray *names, const char *code)
{
	g_autoptr(GRegex) declaration = NULL;
	g_autoptr(GMatchInfo) match = NULL;

	if (!code || !strstr(code, "module_param"))
		return;
	declaration = g_regex_new("\\bmodule_param\\w*\\s*\\(\\s*(\\w+)",
				  G_REGEX_RAW, 0, NULL);
	for (g_regex_match(declaration, code, 0, &match);
	     g_match_info_matches(match); g_match_info_next(match, NULL))
		g_ptr_array_add(names, g_match_info_fetch(match, 1));
}

static void add_parameters_under(GPtrArray *names, const char *folder)
{
	g_autoptr(GPtrArray) paths = tree_list(folder);

	for (guint i = 0; i < paths->len; i++) {
		g_autofree char *code = file_text(folder, paths->pdata[i]);

		add_parameters(names, code);
	}
}

static bool is_among(GPtrArray *names, const char *name)
{
	return g_ptr_array_find_with_equal_func(names, name, g_str_equal, NULL);
}

/* One that the stock runtime declares, or embedded C. */
static bool is_foreign_parameter(const struct stock *stock,
				 const struct script *script, const char *name)
{
	g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);

	add_parameters_under(names, stock->runtime);
	for (const char *const *dir = script->request.tapset_dirs; *dir; dir++)
		add_parameters_under(names, *dir);
	for (size_t i = 0; i < script->request.script_count; i++)
		add_parameters(names, script->request.scripts[i].text);
	return is_among(names, name);
}

static void list(GString *text, const char *lead, const GPtrArray *names)
{
	for (guint i = 0; i < names->len; i++)
		g_string_append_printf(text, "%s%s", i ? ", " : lead,
				       (const char *)names->pdata[i]);
}

static bool check_name(const struct options *options, const struct stock *stock,
		       const struct script *script, const char *given)
{
	g_autoptr(GPtrArray) ours = g_ptr_array_new_with_free_func(g_free);
	g_autofree char *runtime = path_of_data("runtime");
	g_autoptr(GString) known = g_string_new(NULL);
	/* The kernel takes either. */
	g_autofree char *name = g_strdelimit(g_strdup(given), "-", '_');

	if (is_among(script->survey.scalars, name))
		return true;
	if (script_is_rewritten(script))
		add_parameters_under(ours, runtime);
	if (is_among(ours, name) || is_foreign_parameter(stock, script, name))
		return true;
	list(known, "its settings are ", script->survey.settings);
	if (!known->len)
		g_string_append(known, "it has none");
	if (g_str_has_prefix(name, "deferred"))
		list(known, "; those of deferred probes are ", ours);
	return complain("-G: the %s has no setting '%s'; %s",
			options->ours.tool ? "tool" : "script", given,
			known->str);
}

bool globals_check(const struct options *options, const struct stock *stock,
		   const struct script *script)
{
	const GPtrArray *given = options->given;

	/* Of a script that cannot be read, stap has more to say. */
	if (!script->survey.scalars || options_list_only(options))
		return true;
	for (guint i = 0; i < given->len; i++) {
		const struct stap_option *option = given->pdata[i];
		g_autofree char *name = NULL;

		/* The rc file's are for whichever scripts have them. */
		if (option->id != 'G' || option->from_rc)
			continue;
		name = g_strndup(option->value, strcspn(option->value, "="));
		if (!check_name(options, stock, script, name))
			return false;
	}
	return true;
}
