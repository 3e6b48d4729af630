/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Reads the outlier timelines that wakeup-latency.stp prints. */
#ifndef REPORT_READ_OUTLIERS_H
#define REPORT_READ_OUTLIERS_H

#include "input.h"

/* Sends one that is damaged as far as it goes.  False if there is none. */
bool read_outliers(struct input *input, struct sink *sink);

#endif
