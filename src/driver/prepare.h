/* SPDX-License-Identifier: GPL-2.0-or-later */
/* --prepare: compiles ahead of time what later runs on this kernel will want. */
#ifndef DRIVER_PREPARE_H
#define DRIVER_PREPARE_H

#include "driver/cli/options.h"

/* False after a complaint.  A tool that this kernel cannot have is only mentioned. */
bool prepare_all(const struct options *options);

#endif
