/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Finds the mentions of code in a line of any text. */
#ifndef REPORT_READ_MENTIONS_H
#define REPORT_READ_MENTIONS_H

#include "report/events/frame.h"

/* Copies the text.  If it is cut, an offset may lack a digit, so none is found. */
struct text_line *text_line_new(const char *text, size_t length, bool cut);
void text_line_free(struct text_line *line);

#endif
