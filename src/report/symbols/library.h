/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Finds the ELF files of one kernel, and opens each when it is first needed. */
#ifndef REPORT_LIBRARY_H
#define REPORT_LIBRARY_H

#include <stdbool.h>

#include "guest.h"
#include "image.h"

struct library;

/* The strings must outlive the library. */
struct library *library_new(const char *debug_dir, const char *release);

/* Whether the search would find a vmlinux. */
bool library_has_kernel(const struct library *library);
/* Searches the guest's folder instead.  The guest must outlive the library. */
void library_use_guest(struct library *library, const struct guest *guest);

/* These name a file instead of searching for it.  They report a failure. */
bool library_add_kernel(struct library *library, const char *path);
bool library_add_module(struct library *library, const char *path);

/* NULL means the kernel.  Warns, once, about a file that it cannot find. */
struct image *library_image(struct library *library, const char *module);

void library_free(struct library *library);

#endif
