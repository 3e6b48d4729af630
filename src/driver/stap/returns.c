// SPDX-License-Identifier: GPL-2.0-or-later
#include "returns.h"

#include "driver/host/complain.h"
#include "driver/host/paths.h"
#include "returns/module.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#define LINK "move-returns"
#define ROOT_VARIABLE "STAP_DEFERRED_SYSROOT"

/*
 * Every make reads this first, and the outermost acts.  stap's own makefile takes the
 * first in the list for kbuild's, so this one stays out of it.
 */
#define MAKEFILE                                                       \
	"MAKEFILE_LIST :=\n"                                           \
	"ifndef deferred_source\n"                                     \
	"export deferred_source := $(wildcard $(M)/*_src.c)\n"         \
	"$(foreach file,$(deferred_source),$(if $(shell %s/" LINK      \
	" $(file) || echo no),$(error a return probe was refused)))\n" \
	"endif\n"

bool returns_install(const struct workspace *workspace,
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

bool returns_are_wanted(const char *argv0)
{
	return g_getenv(ROOT_VARIABLE) && g_str_has_suffix(argv0, "/" LINK);
}

int returns_main(char **argv)
{
	g_autoptr(GError) error = NULL;
	g_autofree char *refusal = NULL;
	g_autofree char *moved = NULL;
	g_autofree char *code = NULL;

	if (g_file_get_contents(argv[1] ?: "", &code, NULL, &error))
		moved = module_move_returns(code, g_getenv(ROOT_VARIABLE),
					    &refusal);
	if (moved)
		g_file_set_contents_full(argv[1], moved, -1,
					 G_FILE_SET_CONTENTS_NONE, 0600,
					 &error);
	if (!error && !refusal)
		return EXIT_SUCCESS;
	complain("%s", error ? error->message : refusal);
	return EXIT_FAILURE;
}
