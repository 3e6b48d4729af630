/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * stap sees only the headers that may hold a script's tracepoints, so it cannot tell
 * which one a misspelt name was meant for.
 */
#ifndef DRIVER_TRACE_ADVICE_H
#define DRIVER_TRACE_ADVICE_H

#include "base/request.h"
#include "driver/kernel/kernel.h"

/* After stap has failed with these messages. */
void trace_advise(const struct kernel *kernel, const struct survey *survey,
		  const char *messages);

#endif
