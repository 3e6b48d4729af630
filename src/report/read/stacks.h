/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Finds the backtraces in saved output, each with its heading and its count. */
#ifndef REPORT_READ_STACKS_H
#define REPORT_READ_STACKS_H

#include "input.h"
#include "read.h"

/* Reports a failure, which includes input with no backtrace. */
bool read_stacks(struct input *input, enum counts counts, struct sink *sink);

#endif
