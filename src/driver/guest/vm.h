/* SPDX-License-Identifier: GPL-2.0-or-later */
/* --vm: compile here for a guest's kernel, and run the module in the guest. */
#ifndef DRIVER_VM_H
#define DRIVER_VM_H

#include "driver/cli/options.h"
#include "driver/host/workspace.h"

/* What the names of the cross compiler and its kin start with. */
#define ARM64_TOOLS "aarch64-linux-gnu-"

/*
 * Fetches the guest's kernel, and aims OPTIONS and stap's ENV at it.  Gives what
 * kernel_candidates() does, or NULL.
 */
GPtrArray *vm_prepare(struct options *options, char ***env);

/* Fetches more of it.  WHAT is --debuginfo or --btf. */
bool vm_fetch(const struct options *options, const char *what);

/* Has stap go on to pass 5 although the kernel is not the running one. */
void vm_force_run(struct options *options);

/* Runs staprun with the arguments that stap chose.  Gives a wait() status. */
int vm_run(const struct options *options, const struct workspace *workspace,
	   const char *staprun, char *const *arguments);

#endif
