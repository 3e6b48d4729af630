/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The stock table of mappings keeps "..." and the end of a long path, and then
 * fails to match that with the path.  So it takes each of a library's segments
 * for a library, and keeps them after the unload, to misname whatever comes next.
 */
#ifndef DFR_COMPAT_LONG_PATHS_H
#define DFR_COMPAT_LONG_PATHS_H

#include <linux/string.h>

/* As strcmp(), where only the first may have been shortened. */
static inline int dfr_compare_paths(const char *kept, const char *path)
{
	size_t end = strlen(kept) - 3, length = strlen(path);

	if (str_has_prefix(kept, "...") && length >= end)
		return strcmp(kept + 3, path + length - end);
	return strcmp(kept, path);
}

#endif
