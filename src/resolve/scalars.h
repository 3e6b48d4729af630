/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Finds the globals that stap makes parameters of the module, for -G to set. */
#ifndef DEFERRED_SCALARS_H
#define DEFERRED_SCALARS_H

#include "resolve/parts.h"

/* Fills the survey's scalars and settings.  stap takes in the tapsets among files. */
void find_scalars(struct program *p, GHashTable *files, struct survey *survey);

#endif
