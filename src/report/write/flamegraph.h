/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A profile as a flame graph, in SVG. */
#ifndef REPORT_WRITE_FLAMEGRAPH_H
#define REPORT_WRITE_FLAMEGRAPH_H

#include "profile.h"

/* "-" is the standard output.  Reports a failure. */
bool flamegraph_write(const struct profile *profile, const char *path);

#endif
