/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * To find one tracepoint, stap compiles every header that declares any, which
 * takes minutes.  We have make leave out those that cannot hold the script's.
 * stap remembers them as failures, so each choice gets a cache of its own.
 */
#ifndef DRIVER_TRACE_HEADERS_H
#define DRIVER_TRACE_HEADERS_H

#include "base/request.h"
#include "driver/cli/command.h"
#include "driver/host/workspace.h"
#include "driver/kernel/platform.h"

/*
 * Changes stap's environment, and gives the path of a mark that the cache is in use.
 * If that cannot be done, it gives NULL and all is as before.
 */
char *trace_headers_narrow(struct command *command,
			   const struct platform *platform,
			   const struct survey *survey,
			   struct workspace *workspace);

/* The tracepoints whose names stand whole in the headers, each as SYSTEM:NAME. */
GPtrArray *trace_headers_declared(const struct kernel *kernel);

/* stap has got through pass 2.  MARK may be NULL. */
void trace_headers_settle(const char *mark);

#endif
