/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Linux 6.8 removed strlcpy(), and the stock macro in its place expands the
 * source twice.  That does not compile when the source calls an overloaded
 * function, such as our execname(), since such a call holds a label.
 */
#ifndef DFR_COMPAT_STRLCPY_H
#define DFR_COMPAT_STRLCPY_H

#ifdef strlcpy
static __always_inline size_t dfr_strlcpy(char *to, const char *from,
					  size_t room)
{
	return strlcpy(to, from, room);
}
#undef strlcpy
#define strlcpy dfr_strlcpy
#endif

#endif
