/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Only stap knows which functions a return probe is on, and it tells only in the C that
 * it writes.  So its make calls us back, before it compiles that; see returns/module.h.
 */
#ifndef DRIVER_RETURNS_H
#define DRIVER_RETURNS_H

#include "driver/cli/options.h"
#include "driver/host/workspace.h"

/* Sets that up, in the workspace and in stap's environment ENV. */
bool returns_install(const struct workspace *workspace,
		     const struct options *options, char ***env);

/* The other side: tells whether make called this process, and does the work. */
bool returns_are_wanted(const char *argv0);
int returns_main(char **argv);

#endif
