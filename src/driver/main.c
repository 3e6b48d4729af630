// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * stap-deferred stands before the real stap, as ccache does before a compiler.
 */
#include "child.h"
#include "complain.h"
#include "doctor.h"
#include "globals.h"
#include "help.h"
#include "launch.h"
#include "rewrite.h"
#include "tools.h"
#include "types.h"
#include "vm.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/*
 * Undoes two things that a parent can leave behind, and that would mislead us.
 */
static void settle_process(void)
{
	signal(SIGCHLD, SIG_DFL);
	for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
		if (fcntl(fd, F_GETFD) < 0)
			open("/dev/null", O_RDWR);
}

static bool aim_at_kernel(struct job *job)
{
	if (job->options.ours.vm)
		job->kernels = vm_prepare(&job->options, &job->env);
	else
		job->kernels = kernel_candidates(&job->options);
	return job->kernels;
}

/* Without a script, stap has the last word, unless we need one ourselves. */
static bool can_do_without_script(const struct options *options)
{
	const char *file =
		options->operands->len ? options->operands->pdata[0] : NULL;

	if (!options->ours.explain &&
	    (!options->ours.vm || options_list_only(options)))
		return true;
	if (file && !options_list_only(options))
		return complain("cannot read the script '%s'", file);
	return complain("%s needs a script: a file, - or -e SCRIPT",
			options->ours.explain ? "--deferred-explain" : "--vm");
}

static int run_script(struct job *job)
{
	bool have_script =
		scripts_read(&job->scripts, &job->options, &job->stock);
	bool installed;

	rewrite_listing(&job->options);
	if ((!have_script && !can_do_without_script(&job->options)) ||
	    !aim_at_kernel(job) || (have_script && !rewrite_translate(job)))
		return STATUS_FAILED;
	if (job->options.ours.explain) {
		const GString *text = job->translation->explain;

		fputs(text->len ? text->str : "no probe is deferred\n", stdout);
		return 0;
	}
	rewrite_survey(job);
	if (!globals_check(job) || !types_choose(job) || !types_prepare(job))
		return STATUS_FAILED;
	installed = job_is_rewritten(job) ?
			    rewrite_install(job) :
			    scripts_give_back(&job->scripts, &job->options);
	return installed ? launch(job) : STATUS_FAILED;
}

/* Gives a status as wait() does. */
static int run(struct job *job)
{
	struct options *options = &job->options;
	bool found = stock_find(&job->stock, options);

	if (options_find(options, 'h'))
		return help_show(&job->stock);
	if (options_find(options, 'V'))
		return help_show_version(&job->stock, options->argv[0]);
	if (options->ours.tools)
		return tools_list() ? 0 : STATUS_FAILED;
	if (options->ours.tool && !tools_choose(options))
		return STATUS_FAILED;
	if (options->ours.doctor)
		return aim_at_kernel(job) && types_choose(job) &&
				       doctor_examine(job) ?
			       0 :
			       STATUS_FAILED;
	if (!found) {
		stock_complain_missing();
		return STATUS_FAILED;
	}
	if (options->malformed) {
		g_auto(GStrv) argv =
			options_command(options, job->stock.stap, NULL);

		return child_replace_us(argv, job->env);
	}
	return run_script(job);
}

static void job_clear(struct job *job)
{
	workspace_close(&job->workspace);
	rewrite_clear(job);
	scripts_clear(&job->scripts);
	if (job->kernels)
		g_ptr_array_unref(job->kernels);
	stock_clear(&job->stock);
	options_clear(&job->options);
	g_strv_builder_unref(job->extra);
	g_free(job->vmlinux);
	g_free(job->btf_tree);
	g_free(job->trace_mark);
	g_strfreev(job->env);
	g_hash_table_unref(job->renames);
}

int main(int argc, char **argv)
{
	struct job job = { .survey.open_ended = true };
	int status = STATUS_FAILED;

	if (argc < 1 || stock_is_asking())
		return EXIT_FAILURE;
	if (shim_is_wanted(argv[0]))
		return shim_main(argv);
	settle_process();
	job.extra = g_strv_builder_new();
	job.env = g_get_environ();
	job.renames =
		g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
	if (options_parse(&job.options, argc, argv))
		status = run(&job);
	job_clear(&job);
	if (fflush(stdout) || ferror(stdout)) {
		complain("cannot write to the standard output");
		return EXIT_FAILURE;
	}
	return child_exit_code(status);
}
