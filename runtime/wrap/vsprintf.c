// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Stands in for the stock file, which raises the fault of a %m or %M in the
 * CPU's stock context, whoever is printing.
 */
#ifdef STAP_DEFERRED
static struct context *dfr_running_context(void);
#define _stp_runtime_get_context() dfr_running_context()
#include "stock-vsprintf.c"
#undef _stp_runtime_get_context
#else
#include "stock-vsprintf.c"
#endif
