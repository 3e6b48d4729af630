/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Stands in for the stock file.  stap compiles each header of tracepoints alone,
 * and irq.h names this type, which only some configurations have declared by then.
 */
struct tasklet_struct;
#include "stock-stp_tracepoint.h"
