/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Folded stacks: each distinct stack once, as "outer;inner COUNT". */
#ifndef REPORT_WRITE_FOLDED_H
#define REPORT_WRITE_FOLDED_H

#include "profile.h"

/* In order, and with no newline. */
GPtrArray *folded_lines(const struct profile *profile);

#endif
