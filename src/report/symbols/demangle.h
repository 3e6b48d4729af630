/* SPDX-License-Identifier: GPL-2.0-or-later */
/* C++ names, as the programmer wrote them. */
#ifndef REPORT_DEMANGLE_H
#define REPORT_DEMANGLE_H

#include <stdbool.h>

bool is_mangled(const char *symbol);

/* Drops a version, as in memcpy@GLIBC_2.14.  g_free() the result. */
char *demangle(const char *symbol);

#endif
