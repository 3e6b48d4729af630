/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The packets of a binary stream, which may be cut or damaged; see docs/stream.md. */
#ifndef REPORT_PACKETS_H
#define REPORT_PACKETS_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

#define PACKET_HEADER 16

struct packets {
	const char *name;
	FILE *file;
	bool failed; /* something is missing or wrong, and was reported */
	bool cut;    /* the file ended inside a packet */
	unsigned int complaints;

	/* The current packet. */
	const uint8_t *payload;
	size_t length;
	unsigned int source;

	uint64_t offset; /* in the file, of the window */
	size_t have, taken;
	uint8_t window[PACKET_HEADER + UINT16_MAX];
	uint32_t
		serials[UINT16_MAX + 1]; /* the last, by source; 0 if unknown */
};

/* Whether the file starts as a stream of any version does.  It consumes nothing. */
bool is_stream(FILE *file);

/* The last packet of a cut file is given as far as it goes, unchecked. */
bool packets_next(struct packets *packets);

/* Reports a fault, unless many have been. */
void packets_complain(struct packets *packets, const char *format, ...)
	G_GNUC_PRINTF(2, 3);

uint32_t packet_checksum(const uint8_t *bytes, size_t length);

#endif
