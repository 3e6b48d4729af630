/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the stock runtime gets wrong, and what we need it to have. */
#ifndef DRIVER_REPAIRS_H
#define DRIVER_REPAIRS_H

#include "kernel.h"

struct repair {
	const char *option; /* for stap; a -D turns on one of our wrappers */
	const char *fault;
};

/* Gives the repairs that RUNTIME needs on every one of KERNELS. */
GPtrArray *repairs_needed(const char *runtime, const GPtrArray *kernels);

/* Whether RUNTIME prints no inexact frames after those that DWARF found. */
bool repairs_backtrace_ends_with_dwarf(const char *runtime);

/* Whether RUNTIME marks the print buffer no_flush while it makes a string there. */
bool repairs_has_no_flush(const char *runtime);

/* Names what we hook into but RUNTIME lacks.  Gives NULL if that is nothing. */
char *repairs_missing_hooks(const char *runtime);

/* Whether the masks of housekeeping CPUs have their names from before Linux 5.18. */
bool repairs_has_old_housekeeping(const struct kernel *kernel);

#endif
