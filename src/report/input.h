/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Saved output, line by line.  It may hold any bytes, and may be cut off.  A binary
 * stream gives the lines of its text.
 */
#ifndef REPORT_INPUT_H
#define REPORT_INPUT_H

#include <glib.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>

struct input {
	const char *name;
	FILE *file;
	struct stream *events;	/* NULL unless the file is a binary stream */
	FILE *stream;		/* the text */
	const GString *printed; /* the event's, read up to */
	size_t position;
	char *line; /* without its line ending; may contain NULs */
	size_t length, capacity;
	unsigned long number;
	bool cut;    /* this line, the last, had no newline */
	bool failed; /* already reported */
};

/* "-" is the standard input.  Reports a failure. */
bool input_open(struct input *input, const char *path);
bool input_next(struct input *input);
/* The first pattern that fits the line; or count, and no match. */
size_t input_match(const struct input *input, GRegex *const *patterns,
		   size_t count, GMatchInfo **match);
void input_warn(const struct input *input, const char *format, ...)
	__attribute__((format(printf, 2, 3)));
/* False if a binary stream was damaged. */
bool input_close(struct input *input);

#endif
