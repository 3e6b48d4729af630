// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Stands in for the stock file, which raises the fault of a %m or %M in the
 * CPU's stock context, whoever is printing.  It is also slow to measure a number.
 */
#ifdef STAP_DEFERRED
static struct context *dfr_running_context(void);
#define _stp_runtime_get_context() dfr_running_context()
#include "stock-vsprintf.c"
#undef _stp_runtime_get_context

#include "deferred/sink/decimal.h"
#define number_size(...) dfr_number_size(__VA_ARGS__)
#else
#include "stock-vsprintf.c"
#endif
