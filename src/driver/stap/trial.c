// SPDX-License-Identifier: GPL-2.0-or-later
#include "trial.h"

bool trial_analyse(const struct command *command, const struct stock *stock,
		   const struct scripts *scripts, bool verbose, char **messages)
{
	g_auto(GStrv) env =
		g_environ_setenv(g_strdupv(command->env), "LC_ALL", "C", true);
	const char *more[3] = { NULL }, **next = more;
	g_auto(GStrv) argv = NULL;
	int status = -1;

	if (!options_list_only(&command->options))
		*next++ = "-p2";
	if (verbose)
		*next = "--vp=02";
	argv = command_words(command, stock->stap, more);
	*messages = NULL;
	/* Both runs read a script that came on the standard input. */
	g_spawn_sync(NULL, argv, env,
		     G_SPAWN_LEAVE_DESCRIPTORS_OPEN |
			     G_SPAWN_STDOUT_TO_DEV_NULL |
			     (scripts->origin == SCRIPT_DRAINED ?
				      G_SPAWN_CHILD_INHERITS_STDIN :
				      0),
		     NULL, NULL, NULL, messages, &status, NULL);
	if (scripts->origin == SCRIPT_DRAINED)
		scripts_rewind(&command->options);
	if (!*messages)
		*messages = g_strdup("");
	return !status;
}
