/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Finds user-space frames in the ELF files of programs and their libraries. */
#ifndef REPORT_PROGRAMS_H
#define REPORT_PROGRAMS_H

#include "report/events/frame.h"

/* Wherever a file is mapped, these bits of an address stay as they are. */
#define IN_PAGE 0xfff

struct programs;

/* The string must outlive the result. */
struct programs *programs_new(const char *debug_dir);

/* The file stands for any of its name, in any folder.  Reports a failure. */
bool programs_add(struct programs *programs, const char *path);

/* Whether a frame is in user space, by its own look or by the files added. */
bool programs_own(const struct programs *programs, const struct frame *frame);

/* As image_frames().  exact is as for resolver_new(). */
void programs_source(struct programs *programs, const struct frame *frame,
		     bool exact, GPtrArray *frames);

/*
 * The function that a frame is in, or else "[FILE+0xOFFSET]"; to g_free().  A symbol
 * that was recorded holds unless the file shows that it was only the nearest.
 */
char *programs_name(struct programs *programs, const struct frame *frame,
		    bool is_return);

/* What stands for a name that is not known; to g_free(). */
char *file_and_offset(const char *path, uint64_t offset);

void programs_free(struct programs *programs);

#endif
