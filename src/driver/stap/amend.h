/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Only stap knows which functions and files a script comes to, and it tells only in the C
 * that it writes.  So its make calls us back before it compiles that, for the changes in
 * src/returns/.
 */
#ifndef DRIVER_AMEND_H
#define DRIVER_AMEND_H

#include "driver/cli/options.h"
#include "driver/host/workspace.h"

/* Sets that up, in the workspace and in stap's environment ENV. */
bool amend_install(const struct workspace *workspace,
		   const struct options *options, char ***env);

/* The other side: tells whether make called this process, and does the work. */
bool amend_is_wanted(const char *argv0);
int amend_main(char **argv);

#endif
