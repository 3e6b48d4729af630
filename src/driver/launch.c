// SPDX-License-Identifier: GPL-2.0-or-later
#include "launch.h"

#include "child.h"
#include "complain.h"
#include "faults.h"
#include "files.h"
#include "memo.h"
#include "overlay.h"
#include "paths.h"
#include "policy.h"
#include "repairs.h"
#include "store.h"
#include "trace_headers.h"
#include "trial.h"
#include "types.h"
#include "vm.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

/* Without a per-user folder stap has no cache to miss, so any path will do. */
static char *find_overlay(struct job *job, const char *ours)
{
	g_autofree char *parent = store_open();
	char *overlay = overlay_prepare(parent, job->stock.runtime, ours);

	if (overlay || !workspace_open(&job->workspace))
		return overlay;
	overlay =
		overlay_prepare(job->workspace.path, job->stock.runtime, ours);
	if (!overlay)
		complain("cannot link to the runtime %s from %s or from %s: %s",
			 job->stock.runtime, parent, job->workspace.path,
			 g_strerror(errno));
	return overlay;
}

static bool add_runtime(struct job *job)
{
	g_autoptr(GPtrArray) repairs =
		repairs_needed(job->stock.runtime, job->kernels);
	g_autofree char *ours = path_of_data("runtime");
	g_autofree char *overlay = NULL;
	g_autofree char *hash = NULL;

	if (!repairs->len && !job_is_rewritten(job))
		return true;
	if (!file_exists(ours, "wrap"))
		return complain(
			"our runtime is not in %s; reinstall stap-deferred",
			ours);
	overlay = find_overlay(job, ours);
	if (!overlay)
		return false;
	options_add(&job->options, 'R', "-R", overlay);
	for (guint i = 0; i < repairs->len; i++) {
		const struct repair *repair = repairs->pdata[i];

		g_strv_builder_add(job->extra, repair->option);
	}
	if (repairs_has_no_flush(job->stock.runtime))
		g_strv_builder_add(job->extra, "-DDEFERRED_HAS_NO_FLUSH=1");
	hash = overlay_hash_macro(ours, !job_is_rewritten(job));
	g_strv_builder_add(job->extra, hash);
	return true;
}

static void mark_inputs(struct job *job)
{
	g_autofree char *mark = options_make_module(&job->options) ?
					memo_mark_inputs(job) :
					NULL;

	if (mark)
		g_strv_builder_add(job->extra, mark);
}

/* stap's stderr will be our pipe, so it cannot decide this for itself. */
static void keep_colours(struct job *job)
{
	const struct stap_option *colour =
		options_find(&job->options, OPT_COLOR);

	if ((!colour || !g_strcmp0(colour->value, "auto")) &&
	    isatty(STDERR_FILENO) && g_strcmp0(g_getenv("TERM"), "dumb"))
		g_strv_builder_add(job->extra, "--color=always");
}

/*
 * Two of GCC's jobs take a large script 40% of its time, and change no code: one looks
 * each statement up in its file, and one searches struct context for C++ classes.
 * Unlike -B, the environment is in no key of stap's caches.
 */
static void hasten_compiler(struct job *job)
{
	g_autofree char *flags =
		g_strjoin(" ", "-Wno-misleading-indentation",
			  "$(if $(CONFIG_CC_IS_GCC),-fno-devirtualize)",
			  g_environ_getenv(job->env, "KCFLAGS"), NULL);

	job->env = g_environ_setenv(job->env, "KCFLAGS", flags, true);
}

static char **stap_command(struct job *job)
{
	g_auto(GStrv) extra = job_extra(job);

	return options_command(&job->options, job->stock.stap, extra);
}

/* A local or a global variable, say, shows only when stap looks for it. */
static bool btf_is_enough(struct job *job)
{
	g_autofree char *messages = NULL;

	return trial_analyse(job, false, &messages) ||
	       !strstr(messages, "Pass 2: analysis failed");
}

static char *advise_on_btf(const struct job *job)
{
	g_autofree char *remedy = types_remedy(job);

	if (!job->btf_tree || !survey_has(&job->survey, M_TYPES))
		return NULL;
	return g_strdup_printf(
		"the kernel's types came from BTF, which has no variables but arguments, and no inlined or rewritten functions; for those, %s",
		remedy);
}

static bool makes_module(const struct options *options)
{
	return (options_reach_run(options) &&
		!options_find(options, OPT_REMOTE) &&
		!options_find(options, 'i')) ||
	       !g_strcmp0(options_value(options, 'p'), "4");
}

static int run_stap(struct job *job, const char *staprun, GString *transcript)
{
	bool for_guest =
		job->options.ours.vm && options_reach_run(&job->options);
	g_autofree char *advice = advise_on_btf(job);
	struct filter_rules rules = {
		.renames = job->renames,
		.fatal_warnings = job_is_rewritten(job) &&
				  options_find(&job->options, 'W'),
		.hide_run = for_guest,
		.advice = advice,
		.transcript = transcript,
	};
	struct shim shim = { 0 };
	struct remap *remap = NULL;
	struct filter *filter;
	g_auto(GStrv) argv = NULL;
	int status;

	if (for_guest)
		vm_force_run(&job->options);
	if (job->btf_tree && job_is_rewritten(job))
		g_strv_builder_add(job->extra, "-DDFR_BTF=1");
	if (job_is_rewritten(job))
		hasten_compiler(job);
	if (!shim_install(&shim, &job->workspace, for_guest ? NULL : staprun,
			  &job->env))
		return STATUS_FAILED;
	if (job_is_rewritten(job))
		remap = remap_new(job->translation, job->request.output_name,
				  job->request.scripts[0].name);
	rules.remap = remap;
	/* stap warns of each body whose probe point this kernel lacks. */
	if (rules.fatal_warnings)
		options_drop(&job->options, 'W');
	g_hash_table_insert(job->renames, g_strdup(shim.path),
			    g_strdup(staprun));
	filter = filter_new(&rules);
	keep_colours(job);
	argv = stap_command(job);
	status = child_run_filtered(argv, job->env, &job->workspace.watcher,
				    filter, &shim, makes_module(&job->options));
	filter_free(filter);
	if (remap)
		remap_free(remap);
	shim_clear(&shim);
	return status;
}

/* -p4 prints the module's path, and we need it too. */
static int run_stap_for_path(struct job *job, const char *staprun,
			     GString *transcript, char **printed)
{
	int file = openat(job->workspace.fd, "printed",
			  O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
	int real = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0);
	int status;

	dup2(file, STDOUT_FILENO);
	status = run_stap(job, staprun, transcript);
	dup2(real, STDOUT_FILENO);
	close(real);
	close(file);
	*printed = file_text(job->workspace.path, "printed");
	fputs(*printed ?: "", stdout);
	return status;
}

static int compile_and_run(struct job *job, const char *staprun,
			   const struct memo *memo)
{
	g_autoptr(GString) transcript = g_string_new(NULL);
	g_autofree char *printed = NULL;
	g_auto(GStrv) arguments = NULL;
	int status;

	if (!g_strcmp0(options_value(&job->options, 'p'), "4"))
		status = run_stap_for_path(job, staprun, transcript, &printed);
	else
		status = run_stap(job, staprun, transcript);
	arguments = shim_saved_arguments(&job->workspace);
	if (arguments || !status) {
		trace_headers_settle(job);
		memo_save(memo, job, transcript->str, arguments, printed);
	}
	if (status || !arguments || !job->options.ours.vm)
		return status;
	return vm_run(&job->options, &job->workspace, staprun, arguments);
}

/* Does what stap did, from pass 4's last step on. */
static int run_again(struct job *job, const char *staprun,
		     const struct memo *memo)
{
	g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
	g_autofree char *program = g_find_program_in_path(staprun);
	g_auto(GStrv) argv = NULL;

	trace_headers_settle(job);
	fputs(memo->messages, stderr);
	if (!options_reach_run(&job->options))
		return puts(memo->module) < 0 ? STATUS_FAILED : 0;
	if (job->options.ours.vm)
		return vm_run(&job->options, &job->workspace, staprun,
			      memo->arguments);
	g_strv_builder_add(builder, program ?: staprun);
	g_strv_builder_addv(builder, (const char **)memo->arguments);
	argv = g_strv_builder_end(builder);
	if (!child_run(argv, environ, &job->workspace.watcher))
		return 0;
	fputs("Pass 5: run failed.  [man error::pass5]\n", stderr);
	return STATUS_FAILED;
}

static int run_watched(struct job *job, const char *staprun)
{
	struct memo memo = { 0 };
	int status = STATUS_FAILED;

	if (memo_find(&memo, job)) {
		status = run_again(job, staprun, &memo);
	} else if (!types_can_fetch(job) || btf_is_enough(job)) {
		status = compile_and_run(job, staprun, &memo);
	} else if (types_fetch(job)) {
		g_clear_pointer(&memo.path, g_free);
		status = compile_and_run(job, staprun, &memo);
	}
	memo_clear(&memo);
	return status;
}

/* Whether we must stay, to see to stap's messages or to staprun. */
static bool needs_watching(const struct job *job)
{
	return job_is_rewritten(job) ||
	       (job->options.ours.vm && options_reach_run(&job->options)) ||
	       (job->btf_tree && survey_has(&job->survey, M_TYPES));
}

int launch(struct job *job)
{
	g_autofree char *staprun = stock_staprun(&job->stock);
	g_auto(GStrv) argv = NULL;

	if (job_is_rewritten(job) || job->options.ours.vm)
		policy_spare_server(&job->options, &job->env);
	if (!needs_watching(job))
		workspace_close(&job->workspace);
	else if (!workspace_open(&job->workspace))
		return STATUS_FAILED;
	if (policy_allows_repairs(&job->options)) {
		if (!add_runtime(job))
			return STATUS_FAILED;
		mark_inputs(job);
		trace_headers_narrow(job);
	}
	if (!faults_handle(job))
		return STATUS_FAILED;
	if (job->workspace.path)
		return run_watched(job, staprun);
	argv = stap_command(job);
	return child_replace_us(argv, job->env);
}
