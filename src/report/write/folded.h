/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Folded stacks: each distinct stack once, as "outer;inner COUNT". */
#ifndef REPORT_WRITE_FOLDED_H
#define REPORT_WRITE_FOLDED_H

#include <stdio.h>

#include "profile.h"

void folded_write(const struct profile *profile, FILE *out);

#endif
