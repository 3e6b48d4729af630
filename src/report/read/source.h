/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The bytes of a file or a pipe: text, then a binary stream.  Either may be absent. */
#ifndef REPORT_SOURCE_H
#define REPORT_SOURCE_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

#include "packets.h"

struct source {
	const char *name;
	bool live; /* a running session writes it, and may print nothing */
	int fd;
	FILE *text;	 /* ends where a stream starts */
	FILE *rest;	 /* goes on from there */
	bool has_stream; /* known for sure once the text has ended */
	bool ended;
	bool failed; /* already reported */

	uint64_t offset; /* in the file, of window[start] */
	size_t start, end;
	size_t text_left; /* of those bytes, the ones known to be text */
	uint8_t window[4 * MAX_PACKET];
};

/*
 * "-" is the standard input.  Reports a failure, which includes a file that is
 * empty, compressed or in UTF-16, and returns NULL.
 */
struct source *source_open(const char *path, bool live);
void source_close(struct source *source);

#endif
