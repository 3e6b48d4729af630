/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The names and types that CTF and JSON lines give to a stream's events. */
#ifndef REPORT_WRITE_SCHEMA_H
#define REPORT_WRITE_SCHEMA_H

#include "report/events/event.h"

struct schema {
	const char *name;
	const char *letters; /* each field's conversion */
	char *const *fields;
};

#define CONTEXT_FIELDS 4
#define LOSS_FIELDS 4

/* The context is the CPU, and then the task. */
extern const struct schema context_schema, text_schema, loss_schema;

/* For the class's prints. */
struct schema *schema_new(const struct class *class);
void schema_free(void *schema);

/* A number that is not known is -1, and a string has no text. */
void context_values(const struct event *event,
		    struct value values[CONTEXT_FIELDS]);
void loss_values(const struct loss *loss, struct value values[LOSS_FIELDS]);

bool is_unsigned_field(char letter);

#endif
