/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The kernel ignores a parameter that a module lacks, so we check the names of -G. */
#ifndef DRIVER_GLOBALS_H
#define DRIVER_GLOBALS_H

#include "script.h"

bool globals_check(const struct options *options, const struct stock *stock,
		   const struct script *script);

#endif
