/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The kernel ignores a parameter that a module lacks, so we check the names of -G. */
#ifndef DRIVER_GLOBALS_H
#define DRIVER_GLOBALS_H

#include "job.h"

/* The script has been surveyed. */
bool globals_check(const struct job *job);

#endif
