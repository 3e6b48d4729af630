// SPDX-License-Identifier: GPL-2.0-or-later
#include "amend.h"

#include "driver/host/complain.h"
#include "driver/host/files.h"
#include "driver/host/paths.h"
#include "returns/module.h"
#include "returns/symbol_sizes.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#define LINK "amend"
#define SYMBOLS "stap_symbols.c"
#define ROOT_VARIABLE "STAP_DEFERRED_SYSROOT"

/*
 * Every make reads this first, and the outermost acts.  stap's own makefile takes the
 * first in the list for kbuild's, so this one stays out of it.
 */
#define MAKEFILE                                                        \
	"MAKEFILE_LIST :=\n"                                            \
	"ifndef deferred_source\n"                                      \
	"export deferred_source := $(wildcard $(M)/*_src.c)\n"          \
	"$(foreach file,$(deferred_source),$(if $(shell %s/" LINK       \
	" $(file) || echo no),$(error the module was not compiled)))\n" \
	"endif\n"

bool amend_install(const struct workspace *workspace,
		   const struct options *options, char ***env)
{
	g_autofree char *self = path_of_self();
	g_autoptr(GString) rules = g_string_new(NULL);
	g_autofree char *ours =
		g_build_filename(workspace->alias, LINK ".mk", NULL);
	g_autofree char *all =
		g_strjoin(" ", ours, g_environ_getenv(*env, "MAKEFILES"), NULL);

	if (symlinkat(self, workspace->fd, LINK))
		return complain("cannot prepare for make: %s",
				g_strerror(errno));
	*env = g_environ_setenv(*env, "MAKEFILES", all, true);
	*env = g_environ_setenv(*env, ROOT_VARIABLE,
				options_value(options, OPT_SYSROOT) ?: "/",
				true);
	g_string_printf(rules, MAKEFILE, workspace->alias);
	return workspace_write(workspace, LINK ".mk", rules);
}

bool amend_is_wanted(const char *argv0)
{
	return g_getenv(ROOT_VARIABLE) && g_str_has_suffix(argv0, "/" LINK);
}

static bool rewrite(const char *path, const char *text)
{
	g_autoptr(GError) error = NULL;

	return g_file_set_contents_full(path, text, -1,
					G_FILE_SET_CONTENTS_NONE, 0600,
					&error) ||
	       complain("%s", error->message);
}

static bool amend(const char *source, const char *root)
{
	g_autofree char *folder = g_path_get_dirname(source);
	g_autofree char *symbols = g_build_filename(folder, SYMBOLS, NULL);
	g_autofree char *tables = file_text(folder, SYMBOLS);
	g_autofree char *sized = symbol_sizes_add(tables ?: "", root);
	g_autoptr(GError) error = NULL;
	g_autofree char *refusal = NULL;
	g_autofree char *marked = NULL;
	g_autofree char *moved = NULL;
	g_autofree char *code = NULL;

	if (!g_file_get_contents(source, &code, NULL, &error))
		return complain("%s", error->message);
	marked = g_strconcat(sized ? SYMBOL_SIZES_MARK : "", code, NULL);
	moved = module_move_returns(marked, root, &refusal);
	if (refusal)
		return complain("%s", refusal);
	return (!sized || rewrite(symbols, sized)) &&
	       ((!sized && !moved) || rewrite(source, moved ?: marked));
}

int amend_main(char **argv)
{
	return amend(argv[1] ?: "", g_getenv(ROOT_VARIABLE)) ? EXIT_SUCCESS :
							       EXIT_FAILURE;
}
