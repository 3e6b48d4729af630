// SPDX-License-Identifier: GPL-2.0-or-later
#include "policy.h"

#include "complain.h"

#include <grp.h>
#include <unistd.h>

bool policy_user_may_load(void)
{
	const struct group *group;

	if (!getuid())
		return true;
	group = getgrnam("stapdev");
	return group &&
	       (getegid() == group->gr_gid || group_member(group->gr_gid));
}

/* Gives the name of the runtime that the last such option chose. */
static const char *chosen_runtime(const struct options *options)
{
	const char *runtime = "kernel";

	for (guint i = 0; i < options->given->len; i++) {
		const struct stap_option *option = options->given->pdata[i];

		if (option->id == OPT_RUNTIME)
			runtime = option->value;
		else if (option->id == OPT_BPF)
			runtime = "bpf";
		else if (option->id == OPT_DYNINST)
			runtime = "dyninst";
	}
	return runtime;
}

bool policy_is_kernel_runtime(const struct options *options)
{
	return g_str_equal(chosen_runtime(options), "kernel");
}

static bool asks_for_server(const struct options *options)
{
	return options_find(options, OPT_SERVER) ||
	       options_find(options, OPT_CLIENT);
}

/* stap then turns to a compile server of its own accord. */
static bool cannot_load(const struct options *options)
{
	return options_reach_run(options) && !options->ours.vm &&
	       !options_find(options, OPT_REMOTE) && !policy_user_may_load();
}

bool policy_allows_repairs(const struct options *options)
{
	return policy_is_kernel_runtime(options) && !asks_for_server(options) &&
	       !cannot_load(options);
}

static bool refuse(const char *what, const char *reason)
{
	return complain(".deferred cannot be used with %s: %s", what, reason);
}

bool policy_allows_deferral(const struct options *options)
{
	const char *privilege = options_value(options, OPT_PRIVILEGE);

	if (!policy_is_kernel_runtime(options))
		return complain(
			".deferred cannot be used with the %s runtime: bodies run in a kernel work item, so use --runtime=kernel",
			chosen_runtime(options));
	if (options_find(options, OPT_UNPRIVILEGED) ||
	    (privilege && !g_str_equal(privilege, "stapdev")))
		return refuse(
			"--unprivileged, or a --privilege other than stapdev",
			"a body runs in a kernel worker, where the checks on whose process it is mean nothing; run as root or in the group stapdev");
	if (asks_for_server(options))
		return refuse(
			"a compile server (--use-server)",
			"the server does not have our runtime; compile here, with -r for another kernel");
	if (options_find(options, 'i'))
		return refuse(
			"-i",
			"stap would show and edit the rewritten script; run the script from a file");
	if (options_find(options, OPT_MONITOR))
		return refuse(
			"--monitor",
			"it would list and switch the halves of a probe apart, and reset globals under queued bodies; use --deferred-stats");
	if (options->script_in_rc)
		return refuse(
			"a script or its arguments in SystemTap's rc file",
			"the real stap would read them again; move them to the command line");
	if (cannot_load(options))
		return complain(
			"only root and the group stapdev may load deferred probes; use sudo, or --vm, which needs neither");
	return true;
}
