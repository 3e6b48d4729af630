/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The text report: the input, with source lines under each address. */
#ifndef REPORT_ANNOTATE_H
#define REPORT_ANNOTATE_H

#include "input.h"
#include "resolve.h"

void annotate(struct input *input, struct resolver *resolver, FILE *out);

#endif
