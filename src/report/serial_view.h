/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Prints what happened on a serial line. */
#ifndef REPORT_SERIAL_VIEW_H
#define REPORT_SERIAL_VIEW_H

#include "serial.h"

void print_serial_event(const struct serial_event *event, FILE *out);

#endif
