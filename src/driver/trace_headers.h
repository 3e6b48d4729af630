/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * To find one tracepoint, stap compiles every header that declares any, which
 * takes minutes.  We have make leave out those that cannot hold the script's.
 * stap remembers them as failures, so each choice gets a cache of its own.
 */
#ifndef DRIVER_TRACE_HEADERS_H
#define DRIVER_TRACE_HEADERS_H

#include "job.h"

/* Changes stap's environment, if that can be done.  All is as before if not. */
void trace_headers_narrow(struct job *job);

/* stap has got through pass 2. */
void trace_headers_settle(const struct job *job);

#endif
