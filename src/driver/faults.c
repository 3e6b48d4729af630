// SPDX-License-Identifier: GPL-2.0-or-later
/* These are in programs, not in the runtime's text, so only the version tells. */
#include "faults.h"

#include "complain.h"

static bool prints_on_one_cpu(const struct job *job)
{
	return job_is_rewritten(job) && job->translation->only_bodies_print &&
	       g_strcmp0(job->options.ours.order, "cpu");
}

void faults_mention(const struct job *job)
{
	const struct options *options = &job->options;
	const char *version = job->stock.version;

	if (!options_reach_run(options) || options_find(options, 'w'))
		return;
	if (g_str_equal(version, "4.8") && options_find(options, 'S') &&
	    !options_find(options, 'b') && !prints_on_one_cpu(job))
		remark("with -S, this SystemTap overwrites output that comes from two CPUs; defer each probe that prints, and keep the default order");
	if (g_str_equal(version, "4.8") && options_find(options, 'F') &&
	    !options_find(options, 'o'))
		remark("this SystemTap's staprun -A can miss a Ctrl-C while output is flowing; press it again");
	if (g_str_equal(version, "5.1") && options_find(options, 'b'))
		remark("this SystemTap's stap-merge crashes; leave out -b, as one stream is already in order");
}
