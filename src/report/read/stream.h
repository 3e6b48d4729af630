/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The events of a binary stream, one at a time. */
#ifndef REPORT_STREAM_H
#define REPORT_STREAM_H

#include <stdio.h>

#include "report/events/event.h"

struct stream;

/*
 * The file and its name must outlive the result.  offset bytes have been read.  A live
 * stream may have no event.
 */
struct stream *stream_new(FILE *file, const char *name, uint64_t offset,
			  bool live);
/* NULL at the end, once what was lost, cut or damaged has been reported. */
const struct event *stream_next(struct stream *stream);
/* Once it has ended: the hits that it says were lost, and whether it is all there. */
uint64_t stream_lost(const struct stream *stream);
bool stream_is_whole(const struct stream *stream);
/* False if the stream was damaged, or had no event. */
bool stream_free(struct stream *stream);

#endif
