// SPDX-License-Identifier: GPL-2.0-or-later
#include "faults.h"

#include "driver/cli/policy.h"
#include "driver/host/complain.h"
#include "driver/host/files.h"

#include <string.h>

static bool sign_shows(const struct sign *sign, const char *runtime,
		       const struct kernel *kernel)
{
	g_autofree char *text = sign->tree == RUNTIME ?
					file_text(runtime, sign->file) :
					kernel_header(kernel, sign->file);

	return text && (strstr(text, sign->text) ? HAS : LACKS) == sign->test;
}

static bool is_present(const struct fault *fault,
		       const struct platform *platform)
{
	const char *version = platform->stock->version;

	if ((fault->first && strverscmp(version, fault->first) < 0) ||
	    (fault->last && strverscmp(version, fault->last) > 0))
		return false;
	for (guint k = 0; k < platform->kernels->len; k++)
		for (int i = 0; i < MAX_SIGNS && fault->signs[i].file; i++)
			if (!sign_shows(&fault->signs[i],
					platform->stock->runtime,
					platform->kernels->pdata[k]))
				return false;
	return true;
}

static GPtrArray *find_present(enum action action,
			       const struct platform *platform)
{
	GPtrArray *found = g_ptr_array_new();

	for (size_t i = 0; i < registry_size; i++)
		if (registry[i].action == action &&
		    is_present(&registry[i], platform))
			g_ptr_array_add(found, (void *)&registry[i]);
	return found;
}

GPtrArray *faults_to_repair(const struct platform *platform)
{
	return find_present(REPAIR, platform);
}

static bool is_met(const struct fault *fault, const struct run *run)
{
	return (!fault->surveyed ||
		run->script->survey.faults[fault->surveyed]) &&
	       (!fault->applies || fault->applies(run));
}

bool faults_mend(struct command *command, const struct platform *platform,
		 const struct script *script)
{
	g_autoptr(GPtrArray) faults = find_present(MEND, platform);
	const struct run run = { command, platform, script };

	for (guint i = 0; i < faults->len; i++) {
		const struct fault *fault = faults->pdata[i];

		if (!is_met(fault, &run))
			continue;
		if (fault->option)
			command_add(command, fault->option);
		else if (!fault->mend(command))
			return false;
	}
	return true;
}

/* Gives the messages of those that the run meets. */
static GPtrArray *find_met(enum action action, const struct run *run)
{
	g_autoptr(GPtrArray) faults = find_present(action, run->platform);
	GPtrArray *messages = g_ptr_array_new_with_free_func(g_free);

	if (!policy_is_kernel_runtime(&run->command->options))
		return messages;
	for (guint i = 0; i < faults->len; i++) {
		const struct fault *fault = faults->pdata[i];
		const char *place = run->script->survey.faults[fault->surveyed];

		if (is_met(fault, run))
			g_ptr_array_add(messages,
					g_strdup_printf("%s%sthis SystemTap %s",
							place ?: "",
							place ? ": " : "",
							fault->text));
	}
	return messages;
}

bool faults_allow(const struct run *run)
{
	g_autoptr(GPtrArray) messages = find_met(REFUSE, run);

	for (guint i = 0; i < messages->len; i++)
		complain("%s", (const char *)messages->pdata[i]);
	return !messages->len;
}

void faults_note(const struct run *run)
{
	g_autoptr(GPtrArray) messages = NULL;

	if (options_find(&run->command->options, 'w'))
		return;
	messages = find_met(NOTE, run);
	for (guint i = 0; i < messages->len; i++)
		remark("%s", (const char *)messages->pdata[i]);
}

const char *faults_explain(const char *messages)
{
	for (size_t i = 0; i < registry_size; i++)
		if (registry[i].action == EXPLAIN &&
		    g_regex_match_simple(registry[i].symptom, messages,
					 G_REGEX_RAW, 0))
			return registry[i].text;
	return NULL;
}
