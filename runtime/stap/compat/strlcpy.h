/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Every string that a script passes or assigns goes through strlcpy().  The
 * kernel's reads it twice, by the byte.  Linux 6.8 removed that, and the stock
 * macro in its place expands the source twice, which does not compile when the
 * source calls an overloaded function, since such a call holds a label.
 */
#ifndef DFR_COMPAT_STRLCPY_H
#define DFR_COMPAT_STRLCPY_H

#include <linux/string.h>

static __always_inline size_t dfr_strlcpy(char *to, const char *from,
					  size_t room)
{
	ssize_t length = strscpy(to, from, room);

	return length < 0 ? strlen(from) : length;
}

#undef strlcpy
#define strlcpy dfr_strlcpy

#endif
