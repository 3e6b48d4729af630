// SPDX-License-Identifier: GPL-2.0-or-later
#include "progress.h"

#include <stdio.h>
#include <unistd.h>

/* An everyday script is done by then. */
#define QUIET_SECONDS 5

struct progress progress_start(bool wanted)
{
	return (struct progress){
		.on = wanted && tcgetpgrp(STDERR_FILENO) == getpgrp() &&
		      g_strcmp0(g_getenv("TERM"), "dumb"),
		.since = g_get_monotonic_time(),
	};
}

void progress_show(struct progress *progress)
{
	int seconds = (int)((g_get_monotonic_time() - progress->since) /
			    G_USEC_PER_SEC);

	if (!progress->on || seconds < QUIET_SECONDS)
		return;
	fprintf(stderr, "stap-deferred: compiling, %d s so far\r", seconds);
	progress->shown = true;
}

void progress_hide(struct progress *progress)
{
	if (progress->shown)
		fputs("\033[K", stderr);
	progress->shown = false;
}
