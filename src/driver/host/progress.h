/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A line on the terminal that says that a long compile is still going. */
#ifndef DRIVER_PROGRESS_H
#define DRIVER_PROGRESS_H

#include <glib.h>
#include <stdbool.h>

struct progress {
	bool on, shown;
	gint64 since;
};

/* It is off unless wanted, and we are in the foreground of a terminal. */
struct progress progress_start(bool wanted);
void progress_show(struct progress *progress);
void progress_hide(struct progress *progress);

#endif
