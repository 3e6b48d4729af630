/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A stream's schema.  Each packet repeats the classes that it uses; one copy is kept. */
#ifndef REPORT_CLASSES_H
#define REPORT_CLASSES_H

#include "report/events/class.h"

struct classes {
	GHashTable *by_definition;
	size_t bytes;
};

/* NULL if the definition makes no sense, or there are too many. */
const struct class *classes_find(struct classes *classes,
				 const struct value parts[CLASS_PARTS]);
void classes_clear(struct classes *classes);

#endif
