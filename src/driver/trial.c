// SPDX-License-Identifier: GPL-2.0-or-later
#include "trial.h"

bool trial_analyse(const struct job *job, bool verbose, char **messages)
{
	g_auto(GStrv) env =
		g_environ_setenv(g_strdupv(job->env), "LC_ALL", "C", true);
	g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
	g_auto(GStrv) extra = job_extra(job);
	g_auto(GStrv) words = NULL;
	g_auto(GStrv) argv = NULL;
	int status = -1;

	g_strv_builder_addv(builder, (const char **)extra);
	if (!options_list_only(&job->options))
		g_strv_builder_add(builder, "-p2");
	if (verbose)
		g_strv_builder_add(builder, "--vp=02");
	words = g_strv_builder_end(builder);
	argv = options_command(&job->options, job->stock.stap, words);
	*messages = NULL;
	/* Both runs read a script that came on the standard input. */
	g_spawn_sync(NULL, argv, env,
		     G_SPAWN_LEAVE_DESCRIPTORS_OPEN |
			     G_SPAWN_STDOUT_TO_DEV_NULL |
			     (job->scripts.origin == SCRIPT_DRAINED ?
				      G_SPAWN_CHILD_INHERITS_STDIN :
				      0),
		     NULL, NULL, NULL, messages, &status, NULL);
	if (job->scripts.origin == SCRIPT_DRAINED)
		scripts_rewind(&job->options);
	if (!*messages)
		*messages = g_strdup("");
	return !status;
}
