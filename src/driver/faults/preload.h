/* SPDX-License-Identifier: GPL-2.0-or-later */
#ifndef DRIVER_PRELOAD_H
#define DRIVER_PRELOAD_H

#include "driver/cli/command.h"

/* Has stap load the library that is made from src/preload/. */
bool preload_bit_fields(struct command *command);

#endif
