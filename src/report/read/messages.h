/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * What saved output holds beside what its script printed: a terminal's colours,
 * the messages of stap and of the module, and a tool's count of lost hits.
 */
#ifndef REPORT_MESSAGES_H
#define REPORT_MESSAGES_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/* Each of these may tell of the same loss. */
enum witness {
	BY_LAST_LINE,
	BY_SUMMARY,
	BY_WARNING,
	BY_STREAM,
	WITNESSES
};

struct losses {
	uint64_t told[WITNESSES];
	bool incomplete; /* output is missing too, which nobody counted */
};

uint64_t losses_total(const struct losses *losses);

/*
 * Appends the script's part of a line to output, and notes any loss.  Returns
 * false if the line ends in a message, so that the script's line is yet to end.
 */
bool sift_line(const char *line, size_t length, GString *output,
	       struct losses *losses);

#endif
