/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Works out what happened on the line from the accesses that uart-trace.stp prints. */
#ifndef REPORT_READ_SERIAL_H
#define REPORT_READ_SERIAL_H

#include "input.h"

/* Sends the events in the order of their starts.  Reports a failure. */
bool read_serial(struct input *input, struct sink *sink);

#endif
