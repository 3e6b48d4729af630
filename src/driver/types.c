// SPDX-License-Identifier: GPL-2.0-or-later
#include "types.h"

#include "btf_gaps.h"
#include "btf_tree.h"
#include "complain.h"
#include "debuginfo.h"
#include "policy.h"
#include "vm.h"

#include <stdio.h>

static bool is_asked(const struct job *job, const char *source)
{
	return g_str_equal(job->options.ours.types ?: "auto", source);
}

/* stap may then download what we cannot find. */
static bool has_server(const struct job *job)
{
	return !job->options.ours.vm &&
	       (debuginfo_has_server() ||
		options_find(&job->options, OPT_DOWNLOAD));
}

static const char *obstacle_to_btf(const struct job *job)
{
	if (!policy_allows_repairs(&job->options))
		return "BTF is read only where this machine compiles for the kernel runtime";
	return btf_tree_obstacle(job->kernels->pdata[0]);
}

static bool fetch_dwarf(struct job *job)
{
	if (!vm_fetch(&job->options, "--debuginfo"))
		return false;
	job->vmlinux = debuginfo_find(job->kernels->pdata[0], job->env);
	return true;
}

bool types_choose(struct job *job)
{
	bool guest = job->options.ours.vm;
	const char *obstacle;

	if (!is_asked(job, "btf"))
		job->vmlinux = debuginfo_find(job->kernels->pdata[0], job->env);
	if (job->vmlinux || (is_asked(job, "auto") && has_server(job)))
		return true;
	if (is_asked(job, "dwarf"))
		return !guest || job->options.ours.doctor || fetch_dwarf(job);
	if (guest && !vm_fetch(&job->options, "--btf"))
		return false;
	obstacle = obstacle_to_btf(job);
	job->by_btf = !obstacle;
	if (obstacle && is_asked(job, "btf"))
		return complain("--deferred-types=btf cannot be used: %s",
				obstacle);
	return true;
}

char *types_remedy(const struct job *job)
{
	const struct kernel *kernel = job->kernels->pdata[0];
	g_autofree char *release = g_path_get_basename(kernel->modules);

	if (job->options.ours.vm)
		return g_strdup_printf(
			"give --deferred-types=dwarf, which fetches linux-image-%s-dbg",
			release);
	return g_strdup_printf(
		"%srun: sudo apt-get install linux-image-%s-dbg",
		is_asked(job, "btf") ? "leave out --deferred-types and " : "",
		release);
}

bool types_can_fetch(const struct job *job)
{
	return job->options.ours.vm && is_asked(job, "auto") && !job->vmlinux &&
	       survey_has(&job->survey, M_TYPES);
}

bool types_fetch(struct job *job)
{
	remark("the script needs more than BTF can tell, so the kernel's debuginfo is fetched");
	if (job->btf_tree)
		options_drop_last(&job->options, 'r');
	g_clear_pointer(&job->btf_tree, g_free);
	job->by_btf = false;
	return fetch_dwarf(job);
}

static bool warn(const struct job *job, const GString *warnings)
{
	if (!warnings->len || options_find(&job->options, 'w'))
		return true;
	fputs(warnings->str, stderr);
	return !options_find(&job->options, 'W') ||
	       complain("-W makes the warnings above fatal");
}

/* A script that needs no types runs as well without. */
static bool go_without(struct job *job, const GError *error)
{
	g_autofree char *remedy = types_remedy(job);

	job->by_btf = false;
	if (is_asked(job, "btf") || survey_has(&job->survey, M_TYPES))
		remark("cannot use the kernel's BTF: %s; or %s", error->message,
		       remedy);
	return !is_asked(job, "btf");
}

bool types_prepare(struct job *job)
{
	g_autoptr(GString) warnings = g_string_new(NULL);
	g_autofree char *remedy = types_remedy(job);
	g_autoptr(GError) error = NULL;
	enum gap worst;

	if (!job->by_btf)
		return !types_can_fetch(job) || types_fetch(job);
	job->btf_tree = btf_tree_prepare(job->kernels->pdata[0], &error);
	if (!job->btf_tree)
		return go_without(job, error);
	options_add(&job->options, 'r', "-r", job->btf_tree);
	worst = btf_find_gaps(job, !is_asked(job, "btf"), remedy, warnings);
	if (types_can_fetch(job) &&
	    (worst >= SURE_GAP || (worst && options_find(&job->options, 'W'))))
		return types_fetch(job);
	if (worst != FATAL_GAP)
		return warn(job, warnings);
	fputs(warnings->str, stderr);
	return false;
}
