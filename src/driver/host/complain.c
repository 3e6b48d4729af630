// SPDX-License-Identifier: GPL-2.0-or-later
#include "complain.h"

#include <stdio.h>

static G_GNUC_PRINTF(2, 0) void say(const char *severity, const char *format,
				    va_list args)
{
	g_autofree char *text = g_strdup_vprintf(format, args);

	fprintf(stderr, "stap-deferred: %s: %s\n", severity, text);
}

bool complain(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	say("error", format, args);
	va_end(args);
	return false;
}

void remark(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	say("note", format, args);
	va_end(args);
}
