/* SPDX-License-Identifier: GPL-2.0-or-later */
/* One line of a backtrace, in any of the forms that SystemTap prints. */
#ifndef REPORT_FRAME_H
#define REPORT_FRAME_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

enum space {
	SPACE_UNKNOWN, /* "f+0x1 [name]" may be in a module or in a program */
	SPACE_KERNEL,
	SPACE_USER,
};

struct frame {
	char *symbol, *module; /* either may be NULL */
	uint64_t address;      /* 0 if it was not printed */
	uint64_t offset, size; /* of the symbol, or else of the mapping */
	enum space space;
	bool inexact;
};

/*
 * Reads the frame that a line ends in, or returns NULL.  *start becomes the
 * length of the text before it.
 */
struct frame *frame_parse(const char *line, size_t *start);

struct frame *frame_at(uint64_t address);
bool frame_equal(const struct frame *a, const struct frame *b);
void frame_free(struct frame *frame);

#endif
