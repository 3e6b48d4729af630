/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The kernel that a module is for, chosen as stap chooses it. */
#ifndef DRIVER_KERNEL_H
#define DRIVER_KERNEL_H

#include "driver/cli/options.h"

struct kernel {
	char *release;
	char *arch;    /* as stap spells it */
	char *build;   /* the build tree */
	char *source;  /* where its headers are, if apart from the build tree */
	char *modules; /* the folder that has modules.dep */
	/* Where its /sys and /proc are, or copies of them; NULL if nowhere. */
	char *live_root;
	bool in_sysroot;
};

/*
 * Gives an array of struct kernel.  It holds one, except for --remote without
 * -r: a remote host may then run any kernel that has headers here.
 */
GPtrArray *kernel_candidates(const struct options *options);

/* Gives the text of a header, or NULL.  ARCH in NAME is the arch's folder. */
char *kernel_header(const struct kernel *kernel, const char *name);

/* Whether the masks of housekeeping CPUs have their names from before Linux 5.18. */
bool kernel_has_old_housekeeping(const struct kernel *kernel);

/* From each module's name to its file, as modprobe would choose it. */
GHashTable *kernel_list_modules(const struct kernel *kernel);

#endif
