// SPDX-License-Identifier: GPL-2.0-or-later
#include "complain.h"

#include <stdio.h>

bool complain(const char *format, ...)
{
	g_autofree char *text = NULL;
	va_list args;

	va_start(args, format);
	text = g_strdup_vprintf(format, args);
	va_end(args);
	fprintf(stderr, "stap-deferred: error: %s\n", text);
	return false;
}
