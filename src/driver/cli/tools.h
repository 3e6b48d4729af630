/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The finished scripts of examples/, which their .meta files describe. */
#ifndef DRIVER_TOOLS_H
#define DRIVER_TOOLS_H

#include "options.h"

/* For --tools.  False after a complaint. */
bool tools_list(void);

/* The names of the tools that are scripts, sorted. */
GPtrArray *tools_scripts(void);

/* The operand that the tool's own test gives it, or NULL if it needs none. */
char *tools_sample_operand(const char *name);

/* For --tool with --help.  A program replaces this process.  False after a complaint. */
bool tools_help(const char *name);

/*
 * For --tool: makes the tool the script, and adds the options that it needs.  A
 * tool that is a program replaces this process.  False after a complaint.
 */
bool tools_choose(struct options *options);

#endif
