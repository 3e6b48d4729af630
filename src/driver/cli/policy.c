// SPDX-License-Identifier: GPL-2.0-or-later
#include "policy.h"

#include "driver/host/complain.h"
#include "driver/host/files.h"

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

static bool loads_here(const struct options *options)
{
	return options_reach_run(options) && !options->ours.vm &&
	       !options_find(options, OPT_REMOTE);
}

/* stap then turns to a compile server of its own accord. */
static bool cannot_load(const struct options *options)
{
	return loads_here(options) && !policy_user_may_load();
}

/* As stap decides it.  It looks at this machine, whatever the module is for. */
static bool needs_signatures(void)
{
	static const char *const signs[][2] = {
		{ "module/module/parameters/sig_enforce", "Y" },
		{ "kernel/security/securelevel", "1" },
		{ "kernel/security/lockdown", "[integrity]" },
		{ "kernel/security/lockdown", "[confidentiality]" },
	};

	if (g_getenv("SYSTEMTAP_SIGN") || g_getenv("SYSTEMTAP_NOSIGN"))
		return g_getenv("SYSTEMTAP_SIGN");
	for (size_t i = 0; i < G_N_ELEMENTS(signs); i++) {
		g_autofree char *text = file_text("/sys", signs[i][0]);

		if (text && strstr(text, signs[i][1]))
			return true;
	}
	return false;
}

/* Then, too, stap turns to a server. */
static bool cannot_sign(const struct options *options)
{
	return loads_here(options) && !options_find(options, OPT_SIGN) &&
	       needs_signatures();
}

bool policy_uses_server(const struct options *options)
{
	return asks_for_server(options) || cannot_load(options) ||
	       cannot_sign(options);
}

bool policy_allows_repairs(const struct options *options)
{
	return policy_is_kernel_runtime(options) &&
	       !policy_uses_server(options) &&
	       !options_find(options, OPT_BUILD_AS);
}

void policy_spare_server(const struct options *options, char ***env)
{
	if (!loads_here(options) && !options_find(options, OPT_SIGN) &&
	    needs_signatures())
		*env = g_environ_setenv(*env, "SYSTEMTAP_NOSIGN", "1", true);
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
			".deferred cannot be used with the %s runtime: bodies run in a kernel thread, so use --runtime=kernel",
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
	if (cannot_sign(options))
		return complain(
			"this kernel loads only signed modules, as under Secure Boot, and a compile server does not have our runtime; give --sign-module, which stap(1) describes, or use --vm");
	if (options_find(options, OPT_BUILD_AS))
		return refuse(
			"--build-as",
			"that user cannot read our files; compile as that user with -p4, and give the module to staprun");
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
