/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The file that a report goes to.  "-" is the standard output. */
#ifndef REPORT_WRITE_OUTPUT_H
#define REPORT_WRITE_OUTPUT_H

#include <stdbool.h>
#include <stdio.h>

/* Both report a failure.  The standard output stays open, for main() to check. */
FILE *output_open(const char *path);
bool output_close(FILE *file, const char *path);

#endif
