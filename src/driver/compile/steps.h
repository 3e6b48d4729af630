/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Runs the commands of a build, where and as stap's make would. */
#ifndef DRIVER_STEPS_H
#define DRIVER_STEPS_H

#include <glib.h>
#include <stdbool.h>

struct steps {
	const char *folder; /* to run them in */
	int log;	    /* gets all that they print */
	GArray *running;    /* of GPid */
	bool failed;
};

/* Starts a line for the shell, beside those that are running. */
G_GNUC_PRINTF(2, 3)
void steps_start(struct steps *steps, const char *format, ...);

/* Waits for all.  False if any step so far has failed. */
bool steps_wait(struct steps *steps);

/* Puts a reason in the log.  Always gives false. */
G_GNUC_PRINTF(2, 3)
bool steps_fail(struct steps *steps, const char *format, ...);

#endif
