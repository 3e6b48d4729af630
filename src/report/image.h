/* SPDX-License-Identifier: GPL-2.0-or-later */
/* One ELF file, a vmlinux or a module: its symbols and its DWARF. */
#ifndef REPORT_IMAGE_H
#define REPORT_IMAGE_H

#include <glib.h>
#include <stdint.h>

struct image;

/* Addresses are the image's own, and have nothing to do with any boot. */
struct image_symbol {
	uint64_t address, size;
	const struct image_symbol *namesake; /* static functions share names */
};

/* Reports a failure, and returns NULL. */
struct image *image_open(const char *path);

const struct image_symbol *image_symbol(const struct image *image,
					const char *name);

/*
 * Appends "FUNCTION at FILE:LINE" for the code at an address, then for each
 * function that it is inlined in.  Appends nothing where the DWARF has no line.
 */
void image_frames(struct image *image, uint64_t address, const char *symbol,
		  GPtrArray *frames);

void image_free(struct image *image);

#endif
