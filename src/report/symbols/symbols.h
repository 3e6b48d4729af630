/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The stage that names the frames in events, and finds their source. */
#ifndef REPORT_SYMBOLS_SYMBOLS_H
#define REPORT_SYMBOLS_SYMBOLS_H

#include "report/events/event.h"

/* Any may be NULL.  They must outlive the stage. */
struct symbol_options {
	char *kallsyms, *release, *debug_dir, *vmlinux;
	char **modules, **programs;
	gboolean exact; /* the addresses are not return addresses */
};

/*
 * Passes each event on to next.  path is the input's, whose age tells whether it
 * is the last guest's.  On a failure it reports it, finishes next, and returns NULL.
 */
struct sink *symbols_stage(const struct symbol_options *options,
			   const char *path, struct sink *next);

#endif
