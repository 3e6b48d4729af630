// SPDX-License-Identifier: GPL-2.0-or-later
#include "conditions.h"

#include "driver/cli/policy.h"
#include "driver/stap/trial.h"

#include <string.h>
#include <unistd.h>

static bool runs_with(const struct run *run, int option)
{
	return options_reach_run(&run->command->options) &&
	       options_find(&run->command->options, option);
}

static bool has_one_cpu(const struct run *run)
{
	if (run->command->options.ours.vm)
		return !g_strcmp0(run->command->options.ours.vm_cpus, "1");
	return !options_find(&run->command->options, OPT_REMOTE) &&
	       sysconf(_SC_NPROCESSORS_CONF) == 1;
}

static bool prints_on_one_cpu(const struct run *run)
{
	return script_is_rewritten(run->script) &&
	       run->script->translation->only_bodies_print &&
	       g_strcmp0(run->command->options.ours.order, "cpu");
}

static bool rotates_one_stream(const struct run *run)
{
	return runs_with(run, 'S') && !runs_with(run, 'b') && !has_one_cpu(run);
}

bool run_rotates_from_worker(const struct run *run)
{
	return rotates_one_stream(run) && prints_on_one_cpu(run);
}

/* Each CPU's reader opens the same file for itself, and writes from its start. */
bool run_shares_rotated_files(const struct run *run)
{
	return rotates_one_stream(run) && !prints_on_one_cpu(run);
}

bool run_detaches(const struct run *run)
{
	return runs_with(run, 'F') && !runs_with(run, 'o');
}

bool run_is_bulk(const struct run *run)
{
	return runs_with(run, 'b');
}

bool run_has_server_read_types(const struct run *run)
{
	return policy_uses_server(&run->command->options) &&
	       (survey_has(&run->script->survey, M_TYPES) ||
		survey_has(&run->script->survey, M_TRACEPOINT) ||
		survey_has(&run->script->survey, M_PROGRAM));
}

/* Which routes of an alias are taken, only stap knows. */
bool run_merges_named_handler(const struct run *run)
{
	static const char lead[] = " probe handlers for probe point: ";
	g_autofree char *messages = NULL;

	if (!run_makes_module(run) ||
	    !trial_analyse(run->command, run->platform->stock,
			   run->script->scripts, true, &messages))
		return false;
	for (const char *at = messages; (at = strstr(at, lead));) {
		g_autofree char *kind = NULL;

		at += strlen(lead);
		kind = g_strdup_printf(" %.*s ", (int)strcspn(at, ".( \n"), at);
		if (strstr(run->script->survey.named_kinds, kind))
			return true;
	}
	return false;
}

static bool scripts_mention(const struct run *run, const char *word)
{
	const GArray *texts = run->script->scripts->texts;

	for (guint i = 0; texts && i < texts->len; i++) {
		const struct script_text *script =
			&g_array_index(texts, struct script_text, i);

		if (memmem(script->text, script->length, word, strlen(word)))
			return true;
	}
	return false;
}

bool run_names_user_addresses(const struct run *run)
{
	return scripts_mention(run, "usym") || scripts_mention(run, "ustack") ||
	       scripts_mention(run, "ubacktrace") ||
	       scripts_mention(run, "probefunc");
}

bool run_names_disks(const struct run *run)
{
	return scripts_mention(run, "ioblock") &&
	       scripts_mention(run, "devname");
}

bool run_makes_module(const struct run *run)
{
	return options_make_module(&run->command->options);
}
