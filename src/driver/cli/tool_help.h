/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A tool's help, from the comments in its script. */
#ifndef DRIVER_TOOL_HELP_H
#define DRIVER_TOOL_HELP_H

#include <stdbool.h>

/* NEEDS says what its arguments must be, or is NULL.  False after a complaint. */
bool tool_help_show(const char *script, const char *needs);

#endif
