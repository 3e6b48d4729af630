/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A stream's schema.  Each packet repeats the classes that it uses; one copy is kept. */
#ifndef REPORT_CLASSES_H
#define REPORT_CLASSES_H

#include "format.h"

/* The strings that define a class, in the stream's order. */
enum class_part {
	CLASS_PROBE, /* as the script names it */
	CLASS_POINT, /* as pp() gives it */
	CLASS_FORMAT,
	CLASS_SOURCES,
	CLASS_NAMES,
	CLASS_PARTS
};

enum phase {
	PHASE_OTHER,
	PHASE_ENTRY,
	PHASE_RETURN
};

/* One print, run for one probe point. */
struct class
{
	char *parts[CLASS_PARTS];
	struct format format;
	char **names; /* of the arguments, as distinct identifiers */
	char *title;  /* the function or tracepoint, or else the probe */
	enum phase phase;
	GQuark call; /* the same for an entry and its return */
};

struct classes {
	GHashTable *by_definition;
	size_t bytes;
};

/* NULL if the definition makes no sense, or there are too many. */
const struct class *classes_find(struct classes *classes,
				 const struct value parts[CLASS_PARTS]);
void classes_clear(struct classes *classes);

#endif
