/* SPDX-License-Identifier: GPL-2.0-or-later */
/* --help and --version.  Each gives a wait() status. */
#ifndef DRIVER_HELP_H
#define DRIVER_HELP_H

#include "driver/stap/stock.h"

/* STOCK->stap is NULL if the real stap was not found. */
int help_show(const struct stock *stock);
int help_show_version(const struct stock *stock, const char *argv0);

#endif
