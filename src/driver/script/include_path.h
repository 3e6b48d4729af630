/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * stap's tapset path for a rewritten script.  A generated tapset may be an
 * extended copy of another, and stap keeps the first file of a given name, so
 * the generated folder leads, before even the stock one.
 */
#ifndef DRIVER_INCLUDE_PATH_H
#define DRIVER_INCLUDE_PATH_H

#include "driver/cli/command.h"
#include "driver/host/workspace.h"
#include "script.h"

/* Gives the folders that the translator is to read, in stap's order. */
char **include_path_dirs(const struct options *options,
			 const struct stock *stock);

/* Writes the generated tapsets, and has stap search them and ours. */
bool include_path_install(struct command *command, const struct script *script,
			  const struct workspace *workspace);

#endif
