/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The programs whose symbols or types a module may be made from. */
#ifndef DRIVER_PROGRAMS_H
#define DRIVER_PROGRAMS_H

#include "base/request.h"
#include "driver/cli/command.h"

struct programs {
	GPtrArray *files;	/* their paths */
	GPtrArray *debug_files; /* those that hold their debuginfo apart */
	bool open_ended;	/* stap may read others */
	bool with_libraries;	/* and among them the system's libraries */
};

/* Those that the script names, and those of -c, -x, -d and --ldd. */
struct programs programs_find(const struct command *command,
			      const struct survey *survey);
void programs_clear(struct programs *programs);

#endif
