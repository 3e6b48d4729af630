// SPDX-License-Identifier: GPL-2.0-or-later
/* Turns a place in the generated script back into one in the user's text. */
#ifndef DFR_BASE_LOCATIONS_C
#define DFR_BASE_LOCATIONS_C

#include <linux/kernel.h>
#include <linux/string.h>

struct dfr_location {
	unsigned int line, column;
	const char *text;
};

#ifndef DFR_LOCATIONS
#define DFR_LOCATIONS
#define DFR_SCRIPT_NAME ""
#endif

static const struct dfr_location dfr_locations[] = { DFR_LOCATIONS };

/* Any context.  statement reads like "identifier 'x' at FILE:LINE:COLUMN". */
static noinline const char *dfr_locate(const char *statement)
{
	static const char at_script[] = " at " DFR_SCRIPT_NAME ":";
	const struct dfr_location *end =
		dfr_locations + ARRAY_SIZE(dfr_locations);
	const struct dfr_location *location;
	const char *place = statement ? strstr(statement, at_script) : NULL;
	unsigned int line, column;

	if (!place ||
	    sscanf(place + strlen(at_script), "%u:%u", &line, &column) != 2)
		return statement;
	for (location = dfr_locations; location != end; location++)
		if (location->line == line && location->column == column)
			return location->text;
	/* Better no place than one in a file that the user never saw. */
	return NULL;
}

#endif
