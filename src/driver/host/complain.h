/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The driver's own messages. */
#ifndef DRIVER_COMPLAIN_H
#define DRIVER_COMPLAIN_H

#include <glib.h>
#include <stdbool.h>

/* Prints an error.  Gives false, for the caller to return. */
bool complain(const char *format, ...) G_GNUC_PRINTF(1, 2);

G_GNUC_PRINTF(1, 2) void remark(const char *format, ...);

#endif
