/* SPDX-License-Identifier: GPL-2.0-or-later */
/* One kind of event in a binary stream. */
#ifndef REPORT_EVENTS_CLASS_H
#define REPORT_EVENTS_CLASS_H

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
	bool returns; /* the probe is on a return */
	enum phase phase;
	GQuark call; /* the same for an entry and its return */
};

#endif
