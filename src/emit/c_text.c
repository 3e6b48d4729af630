// SPDX-License-Identifier: GPL-2.0-or-later
/* Keeps the user's text from being anything but text in generated C. */
#include "emit/emitter.h"

/*
 * Every byte that could end the string, the macro or the embedded C is escaped.
 */
void write_c_text(GString *out, const char *text, size_t length)
{
	for (size_t i = 0; i < length; i++) {
		if (g_ascii_isalnum(text[i]) ||
		    strchr(" _.:'$@-<>", text[i] ? text[i] : '\n'))
			g_string_append_c(out, text[i]);
		else
			g_string_append_printf(out, "\\%03o",
					       (unsigned char)text[i]);
	}
}
