// SPDX-License-Identifier: GPL-2.0-or-later
#include "launch.h"

#include "child.h"
#include "complain.h"
#include "files.h"
#include "overlay.h"
#include "paths.h"
#include "policy.h"
#include "repairs.h"
#include "vm.h"

#include <errno.h>
#include <unistd.h>

/* Without a per-user folder stap has no cache to miss, so any path will do. */
static char *find_overlay(struct job *job, const char *ours)
{
	g_autofree char *parent = path_in_user_dir("deferred");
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
	hash = overlay_hash_macro(ours, !job_is_rewritten(job));
	g_strv_builder_add(job->extra, hash);
	return true;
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

static char **stap_command(struct job *job)
{
	g_auto(GStrv) extra = g_strv_builder_end(job->extra);

	return options_command(&job->options, job->stock.stap, extra);
}

static int run_stap(struct job *job, const char *staprun, bool for_guest)
{
	struct filter_rules rules = {
		.renames = job->renames,
		.fatal_warnings = job_is_rewritten(job) &&
				  options_find(&job->options, 'W'),
		.hide_run = for_guest,
	};
	struct shim shim = { 0 };
	struct remap *remap = NULL;
	struct filter *filter;
	g_auto(GStrv) argv = NULL;
	int status;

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
				    filter, &shim);
	filter_free(filter);
	if (remap)
		remap_free(remap);
	shim_clear(&shim);
	return status;
}

static int run_in_guest(struct job *job, const char *staprun)
{
	g_auto(GStrv) arguments = NULL;
	int status;

	if (!workspace_open(&job->workspace))
		return STATUS_FAILED;
	vm_force_run(&job->options);
	status = run_stap(job, staprun, true);
	arguments = status ? NULL : shim_saved_arguments(&job->workspace);
	if (!arguments)
		return status;
	return vm_run(&job->options, &job->workspace, staprun, arguments);
}

int launch(struct job *job)
{
	g_autofree char *staprun = stock_staprun(&job->stock);
	g_auto(GStrv) argv = NULL;

	if (!job_is_rewritten(job))
		workspace_close(&job->workspace);
	if (policy_allows_repairs(&job->options) && !add_runtime(job))
		return STATUS_FAILED;
	if (job->options.ours.vm && options_reach_run(&job->options))
		return run_in_guest(job, staprun);
	if (job->workspace.path)
		return run_stap(job, staprun, false);
	argv = stap_command(job);
	return child_replace_us(argv, job->env);
}
