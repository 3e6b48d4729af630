/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Makes a library and its header out of C that was written to be included.  All of
 * SystemTap's runtime is static, so it cannot be linked to as it stands.
 *
 * The library gets whatever its roots can reach.  The roots are what is emitted in any
 * case, and the names after each "#pragma deferred_roots".  Each variable is in one of
 * the two only, and so is each function whose address or static variables could tell
 * two copies apart.  A static function that is declared and never defined is the
 * includer's to define, and so is a static array of no size, which it must not make static.
 */
#ifndef DRIVER_DIVIDE_H
#define DRIVER_DIVIDE_H

#include <glib.h>

/* TEXT is preprocessed, and so is what is appended to the other two. */
void divide_c(const char *text, GString *library, GString *header);

#endif
