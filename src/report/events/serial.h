/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What happened on a serial line. */
#ifndef REPORT_EVENTS_SERIAL_H
#define REPORT_EVENTS_SERIAL_H

#include <glib.h>
#include <stdint.h>

#define SERIAL_PORTS 256

/* The 8250's bits. */
enum {
	LSR_DATA = 0x01,
	LSR_OVERRUN = 0x02,
	LSR_PARITY = 0x04,
	LSR_FRAMING = 0x08,
	LSR_BREAK = 0x10,
};

/* MCR's low bits, then MSR's high bits a byte further up. */
enum {
	MODEM_DTR = 0x01,
	MODEM_RTS = 0x02,
	MODEM_LOOP = 0x10,
	MODEM_CTS = 0x1000,
	MODEM_DSR = 0x2000,
	MODEM_RI = 0x4000,
	MODEM_DCD = 0x8000,
};

enum serial_kind {
	SERIAL_SENT,
	SERIAL_RECEIVED,
	SERIAL_SETTINGS,
	SERIAL_MODEM,
	SERIAL_ERROR,
	SERIAL_LOST,
};

struct serial_byte {
	int64_t time;
	unsigned long line; /* of its access, in the input */
	uint8_t value;
};

/* Times are in nanoseconds since the first access. */
struct serial_event {
	enum serial_kind kind;
	const char *tty; /* the port's name, less its number */
	unsigned int port;
	int64_t time;
	int64_t epoch; /* time 0 as a time of day, or 0 if the trace does not say */
	unsigned int modem;
	unsigned int error; /* one bit of LSR */
	GArray *bytes;	    /* of struct serial_byte, sent or received */
	const char *text;   /* of the other kinds */
	GQueue *causes;	    /* the accesses, as text; may be NULL */
};

#endif
