/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The private temporary folder of one run. */
#ifndef DRIVER_WORKSPACE_H
#define DRIVER_WORKSPACE_H

#include "watcher.h"

#include <glib.h>

struct workspace {
	char *path;
	int fd;	     /* open on the folder, and inherited by stap */
	char *alias; /* /dev/fd/N: a name that is the same on every run */
	struct watcher watcher;
	bool keep;
};

/* Does nothing if it is open already. */
bool workspace_open(struct workspace *workspace);

/* NAME may include folders, which are made. */
bool workspace_write(const struct workspace *workspace, const char *name,
		     const GString *text);

void workspace_close(struct workspace *workspace);

#endif
