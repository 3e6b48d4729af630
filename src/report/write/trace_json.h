/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Writes the Trace Event format, an event at a time.  Times are given in ns. */
#ifndef REPORT_TRACE_JSON_H
#define REPORT_TRACE_JSON_H

#include <json.h>
#include <stdint.h>
#include <stdio.h>

#include "report/events/format.h"

/* Viewers group tracks by process, so the CPUs get one, above the kernel's last. */
#define CPUS_PID 5000000

struct track {
	int64_t pid, tid;
};

struct trace_file {
	FILE *out;
	unsigned long events;
};

/* A byte that is not UTF-8 becomes U+FFFD. */
char *valid_text(const struct value *value);
void set_string(json_object *object, const char *key,
		const struct value *value);

void set_text(json_object *object, const char *key, const char *text);
void set_number(json_object *object, const char *key, int64_t number);
void set_unsigned(json_object *object, const char *key, uint64_t number);
void set_time(json_object *object, const char *key, int64_t ns);

/* The event owns *args, for the caller to fill. */
json_object *new_event(struct track track, const char *phase, const char *name,
		       json_object **args);
json_object *new_slice(struct track track, const char *category,
		       const char *name, int64_t start, int64_t end,
		       json_object **args);
/* A mark across all tracks. */
json_object *new_loss(struct track track, uint64_t count, int64_t time,
		      json_object **args);

/* Frees the event.  With no event, nothing at all is written. */
void write_event(struct trace_file *file, json_object *event);
/* Either name may be NULL. */
void write_names(struct trace_file *file, struct track track,
		 const char *process, const char *thread);
void end_trace(struct trace_file *file);

#endif
