/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Chooses where stap gets the kernel's types and arguments: DWARF or BTF. */
#ifndef DRIVER_TYPES_H
#define DRIVER_TYPES_H

#include "job.h"

/* Sets job->vmlinux to the file with DWARF, or else job->by_btf if BTF will do. */
bool types_choose(struct job *job);

/* The script has been surveyed.  Prepares BTF's files, and warns of its gaps. */
bool types_prepare(struct job *job);

/* Whether DWARF would be fetched, if BTF proved too little for the script. */
bool types_can_fetch(const struct job *job);
bool types_fetch(struct job *job);

/* How to get DWARF; for the end of a message. */
char *types_remedy(const struct job *job);

#endif
