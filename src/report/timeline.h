/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A binary stream as a timeline, in the Trace Event format. */
#ifndef REPORT_TIMELINE_H
#define REPORT_TIMELINE_H

#include "stream.h"
#include "trace_json.h"

void write_timeline(struct stream *stream, struct trace_file *file);

#endif
