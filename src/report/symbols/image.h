/* SPDX-License-Identifier: GPL-2.0-or-later */
/* One ELF file, of the kernel or of user space: its symbols and its DWARF. */
#ifndef REPORT_IMAGE_H
#define REPORT_IMAGE_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

struct image;

/* Addresses are the image's own, and have nothing to do with any boot. */
struct image_symbol {
	uint64_t address, size;
	const struct image_symbol *namesake; /* static functions share names */
};

/* Reports a failure, and returns NULL. */
struct image *image_open(const char *path);

/* Also looks for separate debuginfo, beside the file and under debug_dir. */
struct image *image_open_program(const char *path, const char *debug_dir);

bool image_has_dwarf(struct image *image);

const struct image_symbol *image_symbol(const struct image *image,
					const char *name);

/* The name of the function that holds an address, or NULL. */
const char *image_symbol_at(struct image *image, uint64_t address);

/*
 * The address of the code at an offset into a mapping of the file, or 0 if no
 * mapping of that size has code there.  A size of 0 is unknown.
 */
uint64_t image_mapped(struct image *image, uint64_t offset, uint64_t size);

/*
 * Appends "FUNCTION at FILE:LINE" for the code at an address, then for each
 * function that it is inlined in.  Appends nothing where the DWARF has no line.
 */
void image_frames(struct image *image, uint64_t address, const char *symbol,
		  GPtrArray *frames);

void image_free(struct image *image);

#endif
