/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A profile for pprof: a protocol buffer, compressed with gzip. */
#ifndef REPORT_WRITE_PPROF_H
#define REPORT_WRITE_PPROF_H

#include "profile.h"

/* "-" is the standard output.  Reports a failure. */
bool pprof_write(const struct profile *profile, const char *path);

#endif
