/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * stap finds a module in its cache only after passes 1 and 2, which take a second.
 * A memo says which module a command led to, what stap said on the way, and how it
 * ran staprun.  Its name is a digest of all that those passes may read.
 */
#ifndef DRIVER_MEMO_H
#define DRIVER_MEMO_H

#include "driver/cli/command.h"
#include "driver/kernel/platform.h"
#include "driver/script/script.h"

struct memo {
	char *path; /* NULL if this command can have none */
	char *module;
	char *messages;
	char **arguments; /* stap's for staprun; empty for -p4 */
};

/*
 * A -D option that tells stap's own cache of the inputs that it does not follow:
 * debuginfo in files of its own, and included headers.  NULL if there are none.
 */
char *memo_mark_inputs(const struct command *command,
		       const struct platform *platform,
		       const struct script *script);

/* All of stap's options are set.  VMLINUX may be NULL.  A new memo has no module. */
struct memo memo_find(const struct command *command,
		      const struct platform *platform,
		      const struct script *script, const char *vmlinux);

/* Takes the module from the arguments, or else from what -p4 printed. */
void memo_save(const struct memo *memo, const struct command *command,
	       const char *messages, char **arguments, const char *printed);

void memo_clear(struct memo *memo);

#endif
