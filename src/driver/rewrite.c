// SPDX-License-Identifier: GPL-2.0-or-later
#include "rewrite.h"

#include "complain.h"
#include "include_path.h"
#include "paths.h"
#include "policy.h"
#include "repairs.h"
#include "scope.h"

#include <stdio.h>
#include <unistd.h>

#define OLDEST_STAP "4.8"
#define OLDEST_KERNEL "5.10"

/* What follows start in the last -D option that has it, or NULL. */
static const char *defines(const struct options *options, const char *start)
{
	const char *rest = NULL;

	for (guint i = 0; i < options->given->len; i++) {
		const struct stap_option *option = options->given->pdata[i];

		if (option->id == 'D' && g_str_has_prefix(option->value, start))
			rest = option->value + strlen(start);
	}
	return rest;
}

static bool stacks_fit_strings(const struct options *options)
{
	guint64 frames, length;

	return g_ascii_string_to_unsigned(defines(options, "MAXBACKTRACE=") ?:
						  "20",
					  10, 0, G_MAXINT, &frames, NULL) &&
	       g_ascii_string_to_unsigned(defines(options, "MAXSTRINGLEN=") ?:
						  "512",
					  10, 0, G_MAXINT, &length, NULL) &&
	       (frames + 1) * sizeof("0xffffffffffffffff") <= length;
}

static void fill_request(struct job *job)
{
	const struct options *options = &job->options;
	const struct kernel *kernel = job->kernels->pdata[0];
	const char *compatible = options_value(options, OPT_COMPATIBLE);

	job->request = (struct translate_request){
		.scripts = &g_array_index(job->scripts.texts,
					  struct script_text, 0),
		.script_count = job->scripts.texts->len,
		.args = (const char *const *)scripts_arguments(&job->scripts,
							       options),
		.tapset_dirs = (const char *const *)include_path_dirs(job),
		.kernel_release = kernel->release,
		.kernel_config =
			g_build_filename(kernel->build, ".config", NULL),
		.arch = kernel->arch,
		.stap_version = compatible ? compatible : job->stock.version,
		.guru = options_find(options, 'g'),
		.unoptimized = options_find(options, 'u'),
		.skips_prologues = options_find(options, 'P') ||
				   options_find(options, OPT_PROLOGUES),
		.stacks_fit_strings = stacks_fit_strings(options),
		.merges_handlers = strverscmp(job->stock.version, "5.6") >= 0 &&
				   !options_find(options, 'u'),
		.defer_all = options->ours.defer_all,
		.survives_errors = options_find(options, OPT_SUPPRESS_ERRORS) ||
				   defines(options, "MAXERRORS="),
		.recorder = defines(options, "DEFERRED_MODE=recorder") ||
			    !g_strcmp0(options->ours.mode, "recorder"),
		.binary = !g_strcmp0(options->ours.format, "binary"),
	};
}

/* The module logs its script's base name, so that much is kept. */
static char *output_name(const struct job *job)
{
	g_autofree char *name =
		g_path_get_basename(job->request.scripts[0].name);

	if (!g_str_has_suffix(name, ".stp"))
		return g_build_filename(job->workspace.alias, "script.stp",
					NULL);
	g_strcanon(name, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "-.", '_');
	return g_build_filename(job->workspace.alias, name, NULL);
}

static bool show_messages(const struct job *job)
{
	const struct translation *translation = job->translation;
	bool warns =
		translation->warnings->len && !options_find(&job->options, 'w');

	fputs(translation->notes->str, stderr);
	if (warns)
		fputs(translation->warnings->str, stderr);
	fputs(translation->errors->str, stderr);
	if (translation->status == TRANSLATE_FAILED)
		return false;
	if (warns && options_find(&job->options, 'W'))
		return complain("-W makes the warnings above fatal");
	return true;
}

static bool check_destination(const struct options *options)
{
	if (!options_reach_run(options) || options_find(options, 'o') ||
	    options_find(options, 'F'))
		return true;
	if (isatty(STDOUT_FILENO))
		return complain(
			"a binary stream is not for a terminal; give -o FILE, or pipe it into stap-deferred-report");
	if (options_find(options, 'c'))
		return complain(
			"the output of the command of -c would land in the binary stream; give -o FILE");
	return true;
}

bool rewrite_translate(struct job *job)
{
	fill_request(job);
	if (!scope_check_target(&job->options) ||
	    (job->request.binary && !check_destination(&job->options)))
		return false;
	if (!job->options.ours.explain && !translate_wanted(&job->request))
		return scope_check_use(&job->options, false);
	if (!workspace_open(&job->workspace))
		return false;
	job->request.output_name = output_name(job);
	job->translation = translate(&job->request, &job->survey);
	if (job_is_rewritten(job) && !policy_allows_deferral(&job->options))
		return false;
	return show_messages(job) &&
	       scope_check_use(&job->options, job->translation->uses_scope);
}

void rewrite_survey(struct job *job)
{
	const char *points = options_value(&job->options, 'l') ?:
				     options_value(&job->options, 'L');

	if (points) {
		scripts_add_listing(&job->scripts, points);
		fill_request(job);
	}
	if (job->request.script_count && !job->survey.mentions)
		survey_script(&job->request, &job->survey);
}

static bool check_target(const struct job *job)
{
	g_autofree char *missing = repairs_missing_hooks(job->stock.runtime);
	const struct kernel *kernel = job->kernels->pdata[0];

	if (strverscmp(job->stock.version, OLDEST_STAP) < 0)
		return complain(
			"deferred probes need SystemTap " OLDEST_STAP
			" or later, and this is %s; install a newer one",
			job->stock.version);
	if (*kernel->release && strverscmp(kernel->release, OLDEST_KERNEL) < 0)
		return complain(
			"deferred probes need Linux " OLDEST_KERNEL
			" or later, and this is %s; leave the probes inline, or use --vm",
			kernel->release);
	if (missing)
		return complain(
			"the runtime of SystemTap %s in %s lacks what deferred probes hook into: %s; use a release that docs/platforms.md lists",
			job->stock.version, job->stock.runtime, missing);
	if (job->kernels->len > 1)
		return complain(
			"a deferred script is translated for one kernel, before any host is reached; with --remote, give -r RELEASE, as `uname -r` prints it there");
	return true;
}

/*
 * stap compiles for whatever kernel a remote host turns out to run.  If that
 * is not the one that we translated for, the string is a parse error.
 */
static void guard_remote_kernel(const struct job *job, GString *script)
{
	g_autofree char *release =
		g_strescape(job->request.kernel_release, NULL);
	g_autofree char *arch = g_strescape(job->request.arch, NULL);

	g_string_append_printf(
		script,
		"\n%%( kernel_vr != \"%s\" || arch != \"%s\" %%?\n"
		"\"a remote host does not run %s on %s: give its kernel with -r RELEASE, one kernel at a time\"\n%%)\n",
		release, arch, release, arch);
}

bool rewrite_install(struct job *job)
{
	g_autofree char *name = g_path_get_basename(job->request.output_name);
	GString *script = job->translation->script;

	if (options_find(&job->options, OPT_REMOTE))
		guard_remote_kernel(job, script);
	if (!check_target(job) ||
	    !workspace_write(&job->workspace, name, script) ||
	    !include_path_install(job))
		return false;
	job->workspace.keep = options_find(&job->options, 'k');
	scripts_replace(&job->scripts, &job->options, job->request.output_name);
	g_strv_builder_add(job->extra, "-DSTAP_DEFERRED=1");
	g_strv_builder_add(job->extra, "-DSTP_NEED_PROBE_NAME=1");
	if (repairs_backtrace_ends_with_dwarf(job->stock.runtime))
		g_strv_builder_add(job->extra, "-DDFR_NO_INEXACT_TAIL=1");
	if (repairs_has_old_housekeeping(job->kernels->pdata[0]))
		g_strv_builder_add(job->extra, "-DDEFERRED_OLD_HOUSEKEEPING=1");
	if (options_find(&job->options, OPT_SUPPRESS_ERRORS))
		g_strv_builder_add(job->extra,
				   "-DDFR_SUPPRESS_HANDLER_ERRORS=1");
	if (job->request.binary)
		g_strv_builder_add(job->extra, "-DDFR_BINARY=1");
	if (job->translation->unhurried)
		g_strv_builder_add(job->extra, "-DDFR_UNHURRIED=1");
	settings_add_macros(&job->options.ours, job->extra);
	return true;
}

void rewrite_listing(struct options *options)
{
	struct stap_option *option = options_find(options, 'l');
	g_autoptr(GRegex) suffix = NULL;
	char *pattern;

	if (!option)
		option = options_find(options, 'L');
	if (!option || !strstr(option->value, "deferred"))
		return;
	/* The first branch steps over a string, and keeps it. */
	suffix = g_regex_new(
		"(\"(?:[^\"\\\\]|\\\\.)*\")|\\.\\s*deferred(?=\\s*(?:[,?!]|if\\b|$))",
		G_REGEX_RAW, 0, NULL);
	pattern = g_regex_replace(suffix, option->value, -1, 0, "\\1", 0, NULL);
	if (!g_str_equal(pattern, option->value))
		options->edited = true;
	g_free(option->value);
	option->value = pattern;
	if (g_str_has_prefix(pattern, "deferred.")) {
		g_autofree char *ours = path_of_data("tapsets");

		options_add(options, 'I', "-I", ours);
	}
}

void rewrite_clear(struct job *job)
{
	survey_clear(&job->survey);
	if (job->translation)
		translation_free(job->translation);
	g_strfreev((char **)job->request.args);
	g_strfreev((char **)job->request.tapset_dirs);
	g_free((char *)job->request.kernel_config);
	g_free((char *)job->request.output_name);
}
