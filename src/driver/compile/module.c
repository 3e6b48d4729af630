// SPDX-License-Identifier: GPL-2.0-or-later
#include "module.h"

#include "driver/host/files.h"

#define MACRO_LINE "^\\S+ \\+= -D \"(\\w+(?:=[-\\w]+)?)\"$"

/* The first group of the first line that matches, or NULL. */
static char *find(const char *text, const char *pattern)
{
	g_auto(GStrv) parts = g_regex_split_simple(
		pattern, text, G_REGEX_MULTILINE | G_REGEX_RAW, 0);

	return g_strv_length(parts) > 1 ? g_strdup(parts[1]) : NULL;
}

static void read_macros(struct module *module)
{
	g_auto(GStrv) parts =
		g_regex_split_simple(MACRO_LINE, module->makefile,
				     G_REGEX_MULTILINE | G_REGEX_RAW, 0);

	for (guint i = 1; i < g_strv_length(parts); i += 2)
		g_ptr_array_add(module->macros, g_strdup(parts[i]));
}

bool module_read(struct module *module, char **make)
{
	g_autofree char *objects = NULL;
	g_autofree char *features = NULL;

	*module = (struct module){
		.make = make, .macros = g_ptr_array_new_with_free_func(g_free)
	};
	for (char **word = make; *word; word++) {
		if (g_str_equal(*word, "-C"))
			module->kernel = word[1];
		else if (g_str_has_prefix(*word, "M="))
			module->folder = *word + 2;
	}
	if (module->kernel && module->folder &&
	    g_strv_contains((const char *const *)make, "modules"))
		module->makefile = file_text(module->folder, "Makefile");
	if (!module->makefile)
		return false;
	module->name = find(module->makefile, "^obj-m := (\\w+)\\.o$");
	objects = find(module->makefile,
		       "^\\w+-y := +([\\w. ]*_src\\.o[\\w. ]*)$");
	features = find(module->makefile, "^STAPCONF_HEADER := .*?([^/\\s]+)$");
	if (!module->name || !objects || !features)
		return false;
	module->objects = g_regex_split_simple(" +", g_strstrip(objects), 0, 0);
	module->features = g_build_filename(module->folder, features, NULL);
	read_macros(module);
	return true;
}

void module_clear(struct module *module)
{
	g_free(module->makefile);
	g_free(module->name);
	g_strfreev(module->objects);
	g_ptr_array_unref(module->macros);
	g_free(module->features);
}

bool module_owns_line(const struct module *module, const char *line)
{
	return strstr(line, module->folder) ||
	       g_str_has_prefix(line, "obj-m ") ||
	       strstr(line, "-DKBUILD_BASENAME=") ||
	       (g_str_has_prefix(line, module->name) &&
		strstr(line, "-y := ")) ||
	       g_str_has_suffix(line, ": $(STAPCONF_HEADER)") ||
	       (strstr(line, " += -D ") &&
		g_regex_match_simple(MACRO_LINE, line, G_REGEX_RAW, 0));
}
