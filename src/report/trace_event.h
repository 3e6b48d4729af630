/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The JSON report: outlier timelines in the Trace Event format. */
#ifndef REPORT_TRACE_EVENT_H
#define REPORT_TRACE_EVENT_H

#include "input.h"
#include "resolve.h"
#include "trace_json.h"

void write_trace_events(struct input *input, struct resolver *resolver,
			struct trace_file *file);

#endif
