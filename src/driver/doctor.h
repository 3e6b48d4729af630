/* SPDX-License-Identifier: GPL-2.0-or-later */
/* --doctor: what stands between this machine and a deferred probe. */
#ifndef DRIVER_DOCTOR_H
#define DRIVER_DOCTOR_H

#include "driver/kernel/platform.h"
#include "driver/types/types.h"

/* Prints a line for each check.  Gives false if something must be mended. */
bool doctor_examine(const struct options *options,
		    const struct platform *platform, const struct types *types);

#endif
