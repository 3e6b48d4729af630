/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Chooses where stap gets the kernel's types and arguments: DWARF or BTF. */
#ifndef DRIVER_TYPES_H
#define DRIVER_TYPES_H

#include "base/request.h"
#include "driver/cli/command.h"
#include "driver/kernel/kernel.h"

/* With none of them set, it is left to stap. */
struct types {
	char *vmlinux;	/* the file with DWARF */
	bool by_btf;	/* there is none, and BTF will do */
	char *btf_tree; /* see btf_tree.h */
};

/* These three give NULL after a complaint.  This one makes no tree. */
struct types *types_choose(const struct command *command,
			   const struct kernel *kernel);

/* Also prepares BTF's files and aims stap at them, and tells of BTF's gaps. */
struct types *types_prepare(struct command *command,
			    const struct kernel *kernel,
			    const struct survey *survey);

/* Fetches DWARF, to use in place of TYPES. */
struct types *types_fetch(const struct types *types, struct command *command,
			  const struct kernel *kernel);

void types_free(struct types *types);

typedef struct types types_t;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(types_t, types_free)

/* Whether DWARF would be fetched, if BTF proved too little for the script. */
bool types_can_fetch(const struct types *types, const struct options *options,
		     const struct survey *survey);

/* How to get DWARF; for the end of a message. */
char *types_remedy(const struct options *options, const struct kernel *kernel);

#endif
