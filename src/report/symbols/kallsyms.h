/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A copy of /proc/kallsyms: where one boot placed the kernel and its modules.
 */
#ifndef REPORT_KALLSYMS_H
#define REPORT_KALLSYMS_H

#include <stdbool.h>
#include <stdint.h>

struct kallsyms;

struct kallsym {
	uint64_t address;
	const char *name;
	const char *module; /* NULL for the kernel */
	bool code;
};

/* Reports a failure, and returns NULL. */
struct kallsyms *kallsyms_read(const char *path);

/* The address of _stext, which KASLR moves with the rest of the kernel. */
uint64_t kallsyms_text_start(const struct kallsyms *table);

/* The function that holds an address, or NULL if the address is not code. */
const struct kallsym *kallsyms_find(const struct kallsyms *table,
				    uint64_t address);

void kallsyms_free(struct kallsyms *table);

#endif
