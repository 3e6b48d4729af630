// SPDX-License-Identifier: GPL-2.0-or-later
#include "faults.h"

#include <string.h>

#include "bit_fields.h"
#include "complain.h"
#include "files.h"

static bool prints_on_one_cpu(const struct job *job)
{
	return job_is_rewritten(job) && job->translation->only_bodies_print &&
	       g_strcmp0(job->options.ours.order, "cpu");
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
	g_autofree char *tapset =
		file_text(job->stock.data_dir, "tapset/linux/dev.stp");
	g_autofree char *header =
		job->kernels->len ? kernel_header(job->kernels->pdata[0],
						  "include/linux/blk_types.h") :
				    NULL;

	return tapset && header && strstr(header, "__bd_flags") &&
	       strstr(tapset, "->bd_partno") && !strstr(tapset, "__bd_flags");
}

/* These are in programs, not in the runtime's text, so only the version tells. */
static void mention_programs(const struct job *job)
{
	const struct options *options = &job->options;
	const char *version = job->stock.version;

	if (g_str_equal(version, "4.8") && options_find(options, 'S') &&
	    !options_find(options, 'b') && !prints_on_one_cpu(job))
		remark("with -S, this SystemTap overwrites output that comes from two CPUs; defer each probe that prints, and keep the default order");
	if (g_str_equal(version, "4.8") && options_find(options, 'F') &&
	    !options_find(options, 'o'))
		remark("this SystemTap's staprun -A can miss a Ctrl-C while output is flowing; press it again");
	if (strverscmp(version, "5.0") >= 0 &&
	    strverscmp(version, "5.6") <= 0 && options_find(options, 'b'))
		remark("this SystemTap's stap-merge crashes; leave out -b, as one stream is already in order");
}

static void mention_optimiser(const struct job *job)
{
	static const char *const messages[FAULT_COUNT] = {
		[FAULT_MERGED_NAME] =
			"may merge this handler into an earlier one on its point, and then gives it that one's pn(); defer the probe, or put if (1) after its point",
		[FAULT_MERGED_DELETE] =
			"may merge this handler into an earlier one on its point, and then aborts on this delete; put if (1) after the probe's point, or give -u",
		[FAULT_ENDLESS_FOLD] =
			"never finishes with constant strings joined inside brackets; take the brackets away",
	};

	for (int fault = 0; fault < FAULT_COUNT; fault++)
		if (job->survey.faults[fault])
			remark("%s: this SystemTap %s",
			       job->survey.faults[fault], messages[fault]);
}

void faults_mention(const struct job *job)
{
	if (options_find(&job->options, 'w'))
		return;
	if (options_reach_run(&job->options))
		mention_programs(job);
	bit_fields_mention_unseen(job);
	if (g_str_equal(job->stock.version, "5.6"))
		mention_optimiser(job);
	if (scripts_mention(job, "ioblock") &&
	    scripts_mention(job, "devname") && cannot_name_disks(job))
		remark("this SystemTap's devname does not compile for this kernel; use kernel_string($bio->bi_bdev->bd_disk->disk_name)");
}
