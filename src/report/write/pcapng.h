/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Writes what happened on serial lines as a capture, with an interface for each port. */
#ifndef REPORT_PCAPNG_H
#define REPORT_PCAPNG_H

#include <stdbool.h>
#include <stdio.h>

#include "report/events/serial.h"

struct capture {
	const char *path;
	FILE *file; /* opened at the first event, so bad input overwrites nothing */
	bool failed;
	uint32_t interfaces;
	uint32_t interface_of[SERIAL_PORTS]; /* plus one */
};

void capture_event(struct capture *capture, const struct serial_event *event);

/* Reports a failure. */
bool capture_finish(struct capture *capture);

#endif
