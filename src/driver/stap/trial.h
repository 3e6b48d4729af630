/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Asks the real stap what it makes of a script, before the run that counts. */
#ifndef DRIVER_TRIAL_H
#define DRIVER_TRIAL_H

#include "driver/cli/command.h"
#include "scripts.h"

/* Runs passes 1 and 2.  Gives whether they went well, and their messages in English. */
bool trial_analyse(const struct command *command, const struct stock *stock,
		   const struct scripts *scripts, bool verbose,
		   char **messages);

#endif
