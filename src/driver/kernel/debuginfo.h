/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Whether stap will find the kernel's DWARF. */
#ifndef DRIVER_DEBUGINFO_H
#define DRIVER_DEBUGINFO_H

#include "kernel.h"

/* Whether an ELF file has DWARF, or names another that does. */
bool debuginfo_is_in(const char *path);

/* The vmlinux with DWARF that stap would read in this environment, or NULL. */
char *debuginfo_find(const struct kernel *kernel, char **env);

/*
 * Adds to files those apart from a program or a module in which stap would find its
 * debuginfo.  False if path is no ELF file.
 */
bool debuginfo_list_files(const char *path, char **env, GPtrArray *files);

/* Whether libdw would ask a debuginfod server for what it cannot find. */
bool debuginfo_has_server(void);

#endif
