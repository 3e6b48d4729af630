/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The part of a timeline that shows wakeup-latency.stp's outliers. */
#ifndef REPORT_WRITE_OUTLIER_TRACKS_H
#define REPORT_WRITE_OUTLIER_TRACKS_H

#include "report/events/event.h"
#include "trace_json.h"

struct outlier_tracks;

struct outlier_tracks *outlier_tracks_new(struct trace_file *file);
void outlier_tracks_take(struct outlier_tracks *writer,
			 const struct event *event);
void outlier_tracks_free(struct outlier_tracks *writer);

#endif
