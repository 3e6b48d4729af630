/* SPDX-License-Identifier: GPL-2.0-or-later */
/* SystemTap 4.8 misreads the bit fields of DWARF 5.  Its C shows who may be hit. */
#ifndef DRIVER_BIT_FIELDS_H
#define DRIVER_BIT_FIELDS_H

/* Whose bit fields are in doubt. */
enum bit_field_doubt {
	DOUBT_NONE,
	DOUBT_PROGRAMS, /* the kernel's come from BTF */
	DOUBT_ALL,
};

struct job;

enum bit_field_doubt bit_fields_in_doubt(const struct job *job);

/* Names the fault where we will not get to see the module. */
void bit_fields_mention_unseen(const struct job *job);

/* A warning if stap's C for this module reads such a field, or "". */
const char *bit_fields_warning(const char *module, enum bit_field_doubt doubt);

#endif
