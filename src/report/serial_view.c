// SPDX-License-Identifier: GPL-2.0-or-later
#include "serial_view.h"

#include <inttypes.h>

#define ROW_BYTES 16

static void start_row(const struct serial_event *event, int64_t time, FILE *out)
{
	fprintf(out, "%4" PRId64 ".%06" PRId64 " ", time / 1000000000,
		time % 1000000000 / 1000);
	if (event->kind != SERIAL_LOST)
		fprintf(out, "%s%u ", event->tty, event->port);
}

static void print_bytes(const struct serial_event *event, size_t from,
			FILE *out)
{
	const struct serial_byte *bytes =
		&g_array_index(event->bytes, struct serial_byte, from);
	size_t count = MIN(event->bytes->len - from, ROW_BYTES);
	char text[ROW_BYTES + 1] = "";

	start_row(event, bytes->time, out);
	fputs(event->kind == SERIAL_SENT ? "TX" : "RX", out);
	for (size_t i = 0; i < count; i++) {
		fprintf(out, " %02x", bytes[i].value);
		text[i] = (char)(g_ascii_isprint(bytes[i].value) ?
					 bytes[i].value :
					 '.');
	}
	fprintf(out, "%*s |%s|%*s lines %lu-%lu\n",
		(int)(ROW_BYTES - count) * 3, "", text,
		(int)(ROW_BYTES - count), "", bytes->line,
		bytes[count - 1].line);
}

void print_serial_event(const struct serial_event *event, FILE *out)
{
	if (event->bytes) {
		for (size_t i = 0; i < event->bytes->len; i += ROW_BYTES)
			print_bytes(event, i, out);
		return;
	}
	start_row(event, event->time, out);
	fprintf(out, "%s\n", event->text);
	for (GList *cause = event->causes ? event->causes->head : NULL; cause;
	     cause = cause->next)
		fprintf(out, "%20s%s\n", "", (const char *)cause->data);
}
