// SPDX-License-Identifier: GPL-2.0-or-later
#include <inttypes.h>

#include "pcapng.h"
#include "write.h"

#define ROW_BYTES 16

struct writer {
	struct sink sink;
	bool view;
	struct capture capture; /* with no path if none is wanted */
};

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

static void print_event(const struct serial_event *event, FILE *out)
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

static bool take(struct sink *sink, const struct event *event)
{
	struct writer *writer = (struct writer *)sink;

	if (event->kind == EVENT_SERIAL && writer->view)
		print_event(event->serial, stdout);
	if (event->kind == EVENT_SERIAL && writer->capture.path)
		capture_event(&writer->capture, event->serial);
	return true;
}

static bool finish(struct sink *sink, bool usable)
{
	g_autofree struct writer *writer = (struct writer *)sink;

	return !usable || !writer->capture.path ||
	       capture_finish(&writer->capture);
}

struct sink *serial_writer(bool view, const char *pcapng)
{
	struct writer *writer = g_new(struct writer, 1);

	*writer = (struct writer){ { take, finish }, view, { .path = pcapng } };
	return &writer->sink;
}
