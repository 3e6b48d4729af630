/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A plain %s in a compiled printf, by the word.  Any context. */
#ifndef DFR_SINK_STRINGS_H
#define DFR_SINK_STRINGS_H

#include "deferred/stap/compat/strings.h"

static __always_inline bool dfr_is_plain_string(const char *text, int width,
						int precision, char format,
						enum print_flag flags)
{
	return format == 's' && width <= 0 && precision < 0 && !flags &&
	       (unsigned long)text >= PAGE_SIZE;
}

/* Gives what _stp_vsprint_memory_size() does. */
static inline int dfr_string_size(const char *text, int width, int precision,
				  char format, enum print_flag flags)
{
	if (dfr_is_plain_string(text, width, precision, format, flags))
		return dfr_strnlen(text, STP_BUFFER_SIZE);
	return _stp_vsprint_memory_size(text, width, precision, format, flags);
}

/* Does what _stp_vsprint_memory() does.  end is the last byte that may be written. */
static inline char *dfr_string(char *to, char *end, const char *text, int width,
			       int precision, char format,
			       enum print_flag flags)
{
	size_t length;

	if (!dfr_is_plain_string(text, width, precision, format, flags) ||
	    to > end)
		return _stp_vsprint_memory(to, end, text, width, precision,
					   format, flags);
	length =
		dfr_strnlen(text, min_t(size_t, end + 1 - to, STP_BUFFER_SIZE));
	memcpy(to, text, length);
	return to + length;
}

#endif
