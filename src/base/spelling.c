// SPDX-License-Identifier: GPL-2.0-or-later
#include "base/spelling.h"

#include <glib.h>
#include <string.h>

size_t spelling_distance(const char *a, const char *b)
{
	size_t length = strlen(b);
	/* From the part of a that has been read, to each start of b. */
	g_autofree size_t *row = g_new0(size_t, length + 1);

	for (size_t i = 0; i <= length; i++)
		row[i] = i;
	for (; *a; a++) {
		size_t diagonal = row[0]++;

		for (size_t i = 1; i <= length; i++) {
			size_t replaced =
				diagonal + (g_ascii_tolower(*a) !=
					    g_ascii_tolower(b[i - 1]));

			diagonal = row[i];
			row[i] = MIN(row[i], row[i - 1]) + 1;
			row[i] = MIN(row[i], replaced);
		}
	}
	return row[length];
}
