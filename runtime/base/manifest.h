/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * What the translator's plan says of the module as a whole.  A generated tapset
 * defines the tables' rows; src/emit/manifest.c writes it.
 */
#ifndef DFR_BASE_MANIFEST_H
#define DFR_BASE_MANIFEST_H

#include <linux/bsearch.h>
#include <linux/kernel.h>
#include <linux/string.h>

#ifndef DFR_ROLES
#define DFR_ROLES
#define DFR_LOCATIONS
#define DFR_SCRIPT_NAME ""
#define DFR_CARRIER "none"
#define DFR_BODIES 1
#define DFR_REQUESTS_WAIT 0
#define DFR_ONLY_BODIES_PRINT 0
#define DFR_BODIES_KEEP_TO_THEMSELVES 0
#define DFR_BODIES_COMMUTE 0
#endif

enum dfr_kind {
	DFR_ORDINARY, /* an inline probe */
	DFR_BODY,
	DFR_LOSS_HANDLER,
	DFR_ENTRY, /* it saves the values of @entry() for a return probe */
	DFR_HALF,
	DFR_TICK, /* the inline half of an interval timer */
};

/* A probe that the translator generated. */
struct dfr_role {
	enum dfr_kind kind;
	u32 body;	/* a body's number, as its records' shape gives it */
	bool stops;	/* a half's fault ends the session at the hit */
	bool by_ftrace; /* it needs no register but those of a call's arguments */
	bool system_call; /* the script named it as one */
	bool filters;	  /* its half can reject a hit */
	bool paired; /* stap's own code keeps values from the entry for it */
	/* A return probe's values of @entry(), and who saves them, or "". */
	u32 entry_numbers;
	const char *entry;
	const char *name;  /* what pn() gives */
	const char *point; /* as the user wrote it */
	const char *place; /* of the user's probe */
};

/* In the order of their names. */
static const struct dfr_role dfr_roles[] = { DFR_ROLES };

static int dfr_role_order(const void *name, const void *role)
{
	return strcmp(name, ((const struct dfr_role *)role)->name);
}

/* NULL for a probe that the user or a tapset wrote. */
static inline const struct dfr_role *dfr_role_of(const char *name)
{
	return bsearch(name, dfr_roles, ARRAY_SIZE(dfr_roles),
		       sizeof(*dfr_roles), dfr_role_order);
}

/* A place in the generated script, and what the user wrote there. */
struct dfr_location {
	unsigned int line, column;
	const char *text;
};

static const struct dfr_location dfr_locations[] = { DFR_LOCATIONS };

/*
 * Any context.  statement reads like "identifier 'x' at FILE:LINE:COLUMN".  One
 * in a tapset comes back as it is, and NULL for text that we generated.
 */
static noinline const char *dfr_locate(const char *statement)
{
	static const char at_script[] = " at " DFR_SCRIPT_NAME ":";
	const struct dfr_location *end =
		dfr_locations + ARRAY_SIZE(dfr_locations);
	const char *place = statement ? strstr(statement, at_script) : NULL;
	const struct dfr_location *location;
	const char *nearest = NULL;
	unsigned int line, column;

	if (!place ||
	    sscanf(place + strlen(at_script), "%u:%u", &line, &column) != 2)
		return statement && !strstr(statement, "__dfr_") ? statement :
								   NULL;
	for (location = dfr_locations; location != end; location++)
		if (location->line == line &&
		    (!nearest || location->column <= column))
			nearest = location->text;
	return nearest;
}

#endif
