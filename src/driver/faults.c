// SPDX-License-Identifier: GPL-2.0-or-later
#include "faults.h"

#include "complain.h"
#include "files.h"
#include "paths.h"
#include "policy.h"
#include "trial.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

static bool runs_with(const struct job *job, int option)
{
	return options_reach_run(&job->options) &&
	       options_find(&job->options, option);
}

static bool has_one_cpu(const struct job *job)
{
	if (job->options.ours.vm)
		return !g_strcmp0(job->options.ours.vm_cpus, "1");
	return !options_find(&job->options, OPT_REMOTE) &&
	       sysconf(_SC_NPROCESSORS_CONF) == 1;
}

static bool prints_on_one_cpu(const struct job *job)
{
	return job_is_rewritten(job) && job->translation->only_bodies_print &&
	       g_strcmp0(job->options.ours.order, "cpu");
}

/* Each CPU's reader opens the same file for itself, and writes from its start. */
static bool shares_rotated_files(const struct job *job)
{
	return runs_with(job, 'S') && !runs_with(job, 'b') &&
	       !has_one_cpu(job) && !prints_on_one_cpu(job);
}

static bool detaches(const struct job *job)
{
	return runs_with(job, 'F') && !runs_with(job, 'o');
}

static bool is_bulk(const struct job *job)
{
	return runs_with(job, 'b');
}

/* The stock runtime calls the kernel's private functions through pointers. */
static bool breaks_branch_tracking(const struct job *job)
{
	g_autofree char *runtime =
		file_text(job->stock.runtime, "linux/runtime.h");
	bool built_for_it = true;

	for (guint i = 0; i < job->kernels->len; i++) {
		g_autofree char *config =
			kernel_header(job->kernels->pdata[i], ".config");

		built_for_it &=
			config && strstr(config, "\nCONFIG_X86_KERNEL_IBT=y");
	}
	return options_make_module(&job->options) && built_for_it && runtime &&
	       !strstr(runtime, "ibt_wrapper");
}

static bool server_reads_types(const struct job *job)
{
	return policy_uses_server(&job->options) &&
	       (survey_has(&job->survey, M_TYPES) ||
		survey_has(&job->survey, M_TRACEPOINT) ||
		survey_has(&job->survey, M_PROGRAM));
}

static bool restate_bit_fields(struct job *job)
{
	g_autofree char *library = path_of_preload();
	g_autofree char *list = NULL;

	/* The loader would go on without it. */
	if (access(library, R_OK))
		return complain(
			"this SystemTap misreads bit fields without %s, which is missing; reinstall stap-deferred",
			library);
	/* The list has no way to quote these. */
	if (strpbrk(library, " :")) {
		int fd = open(library, O_RDONLY);

		g_free(library);
		library = g_strdup_printf("/dev/fd/%d", fd);
	}
	list = g_strjoin(":", library, g_environ_getenv(job->env, "LD_PRELOAD"),
			 NULL);
	job->env = g_environ_setenv(job->env, "LD_PRELOAD", list, true);
	return true;
}

/* Which routes of an alias are taken, only stap knows. */
static bool merges_named_handler(const struct job *job)
{
	static const char lead[] = " probe handlers for probe point: ";
	g_autofree char *messages = NULL;

	if (!options_make_module(&job->options))
		return false;
	if (!trial_analyse(job, true, &messages))
		return false;
	for (const char *at = messages; (at = strstr(at, lead));) {
		g_autofree char *kind = NULL;

		at += strlen(lead);
		kind = g_strdup_printf(" %.*s ", (int)strcspn(at, ".( \n"), at);
		if (strstr(job->survey.named_kinds, kind))
			return true;
	}
	return false;
}

static bool scripts_mention(const struct job *job, const char *word)
{
	const GArray *texts = job->scripts.texts;

	for (guint i = 0; texts && i < texts->len; i++) {
		const struct script_text *script =
			&g_array_index(texts, struct script_text, i);

		if (memmem(script->text, script->length, word, strlen(word)))
			return true;
	}
	return false;
}

/* Linux 6.10 made a function of the member that the stock bdevname() reads. */
static bool cannot_name_disks(const struct job *job)
{
	g_autofree char *tapset = NULL;
	g_autofree char *header = NULL;

	if (!scripts_mention(job, "ioblock") ||
	    !scripts_mention(job, "devname"))
		return false;
	tapset = file_text(job->stock.data_dir, "tapset/linux/dev.stp");
	header = kernel_header(job->kernels->pdata[0],
			       "include/linux/blk_types.h");
	return tapset && header && strstr(header, "__bd_flags") &&
	       strstr(tapset, "->bd_partno") && !strstr(tapset, "__bd_flags");
}

/* One that gives a wrong value, loses output or crashes is mended or refused. */
static const struct fault {
	/* All of these that are set must hold. */
	const char *first, *last; /* releases of SystemTap */
	enum stock_fault surveyed;
	bool (*applies)(const struct job *job);

	/* One of these is set.  A text follows "this SystemTap". */
	bool (*mend)(struct job *job);
	const char *refusal, *note;
} faults[] = {
	{
		.applies = breaks_branch_tracking,
		.refusal =
			"would crash a kernel built with CONFIG_X86_KERNEL_IBT, on a CPU that has that feature; install SystemTap 5.0 or later",
	},
	{
		.first = "4.8",
		.last = "4.9",
		.applies = shares_rotated_files,
		.refusal =
			"overwrites output that comes from two CPUs, under -S; defer each probe that prints and keep the default order, or add -b for a set of files for each CPU, or leave out -S",
	},
	{
		.first = "4.8",
		.last = "4.8",
		.mend = restate_bit_fields,
	},
	{
		.first = "4.8",
		.last = "4.8",
		.applies = server_reads_types,
		.note = "misreads the bit fields of DWARF 5, which we cannot mend on a compile server; if the server runs it too, compile here",
	},
	{
		.first = "4.8",
		.last = "4.8",
		.applies = detaches,
		.note = "has a staprun -A that can miss a Ctrl-C while output is flowing; press it again",
	},
	{
		.first = "5.0",
		.last = "5.6",
		.applies = is_bulk,
		.note = "has a stap-merge that crashes; leave out -b, as one stream is already in order",
	},
	{
		.first = "5.6",
		.last = "5.6",
		.surveyed = FAULT_MERGED_DELETE,
		.note = "may merge this handler into an earlier one on its point, and then aborts on this delete; put if (1) after the probe's point, or give -u",
	},
	{
		.first = "5.6",
		.last = "5.6",
		.surveyed = FAULT_ENDLESS_FOLD,
		.note = "never finishes with constant strings joined inside brackets; take the brackets away",
	},
	{
		.first = "5.6",
		.surveyed = FAULT_MERGED_NAME,
		.applies = merges_named_handler,
		.refusal =
			"merges this handler into an earlier one on its point, and gives it that one's pn(); defer the probe, or put if (1) after its point",
	},
	{
		.applies = cannot_name_disks,
		.note = "has a devname that does not compile for this kernel; use kernel_string($bio->bi_bdev->bd_disk->disk_name)",
	},
};

static bool is_met(const struct fault *fault, const struct job *job)
{
	const char *version = job->stock.version;

	return (!fault->first || strverscmp(version, fault->first) >= 0) &&
	       (!fault->last || strverscmp(version, fault->last) <= 0) &&
	       (!fault->surveyed || job->survey.faults[fault->surveyed]) &&
	       (!fault->applies || fault->applies(job));
}

bool faults_handle(struct job *job)
{
	bool quiet = options_find(&job->options, 'w');
	bool kernel = policy_is_kernel_runtime(&job->options);

	for (size_t i = 0; i < G_N_ELEMENTS(faults); i++) {
		const struct fault *fault = &faults[i];
		const char *place = job->survey.faults[fault->surveyed];

		if ((!kernel && !fault->mend) || (quiet && fault->note) ||
		    !is_met(fault, job))
			continue;
		if (fault->mend && !fault->mend(job))
			return false;
		if (fault->refusal)
			return complain("%s%sthis SystemTap %s", place ?: "",
					place ? ": " : "", fault->refusal);
		if (fault->note)
			remark("%s%sthis SystemTap %s", place ?: "",
			       place ? ": " : "", fault->note);
	}
	return true;
}
