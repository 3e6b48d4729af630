// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Packets have LINKTYPE_RTAC_SERIAL, the one link type for a plain serial line that
 * Wireshark dissects.  libpcap cannot write pcapng.
 */
#include "pcapng.h"

#include <string.h>

#include "output.h"

#define SECTION_BLOCK 0x0a0d0d0a
#define INTERFACE_BLOCK 1
#define PACKET_BLOCK 6
#define OPTION_COMMENT 1
#define OPTION_NAME 2
#define OPTION_RESOLUTION 9
#define LINKTYPE_RTAC_SERIAL 250

/* Big-endian, whatever the file is. */
struct rtac_header {
	uint32_t seconds, microseconds;
	uint8_t type, lines, unused[2];
};

#define put(block, type, value)                                      \
	g_byte_array_append(block, (const guint8 *)&(type){ value }, \
			    sizeof(type))

static void pad(GByteArray *block)
{
	while (block->len % 4)
		put(block, uint8_t, 0);
}

static void put_option(GByteArray *block, uint16_t code, const char *text)
{
	uint16_t length = MIN(strlen(text), UINT16_MAX);

	put(block, uint16_t, code);
	put(block, uint16_t, length);
	g_byte_array_append(block, (const guint8 *)text, length);
	pad(block);
}

/* Ends the options, and frees the block. */
static void write_block(struct capture *capture, uint32_t type,
			GByteArray *block)
{
	uint32_t length = block->len + 16, head[] = { type, length };

	put(block, uint32_t, 0);
	put(block, uint32_t, length);
	fwrite(head, sizeof(head), 1, capture->file);
	fwrite(block->data, block->len, 1, capture->file);
	g_byte_array_unref(block);
}

static bool is_open(struct capture *capture)
{
	GByteArray *block;

	if (capture->file || capture->failed)
		return !capture->failed;
	capture->file = output_open(capture->path);
	if (!capture->file) {
		capture->failed = true;
		return false;
	}
	block = g_byte_array_new();
	put(block, uint32_t, 0x1a2b3c4d); /* shows the byte order */
	put(block, uint16_t, 1);	  /* version 1.0 */
	put(block, uint16_t, 0);
	put(block, int64_t, -1); /* of unknown length */
	write_block(capture, SECTION_BLOCK, block);
	return true;
}

static uint32_t interface_of(struct capture *capture,
			     const struct serial_event *event)
{
	unsigned int port = event->port;

	if (!capture->interface_of[port]) {
		g_autofree char *name =
			g_strdup_printf("%s%u", event->tty, port);
		GByteArray *block = g_byte_array_new();

		put(block, uint16_t, LINKTYPE_RTAC_SERIAL);
		put(block, uint16_t, 0);
		put(block, uint32_t, 0); /* no packet is cut short */
		put_option(block, OPTION_NAME, name);
		put_option(block, OPTION_RESOLUTION, "\x09"); /* nanoseconds */
		write_block(capture, INTERFACE_BLOCK, block);
		capture->interface_of[port] = ++capture->interfaces;
	}
	return capture->interface_of[port] - 1;
}

static uint8_t rtac_type(const struct serial_event *event)
{
	static const uint8_t kinds[] = {
		[SERIAL_SENT] = 1,
		[SERIAL_RECEIVED] = 2,
		[SERIAL_LOST] = 5,
	};
	static const uint8_t errors[] = {
		[LSR_FRAMING] = 7,
		[LSR_PARITY] = 8,
		[LSR_BREAK] = 9,
		[LSR_OVERRUN] = 10,
	};

	return event->kind == SERIAL_ERROR ? errors[event->error] :
					     kinds[event->kind];
}

static uint8_t rtac_lines(unsigned int modem)
{
	static const unsigned int bits[] = {
		MODEM_CTS, MODEM_DCD, MODEM_DSR, MODEM_RTS, MODEM_DTR, MODEM_RI,
	};
	uint8_t lines = 0;

	for (size_t i = 0; i < G_N_ELEMENTS(bits); i++)
		lines |= !!(modem & bits[i]) << i;
	return lines;
}

void capture_event(struct capture *capture, const struct serial_event *event)
{
	uint64_t time = event->epoch + event->time;
	size_t bytes = event->bytes ? event->bytes->len : 0;
	struct rtac_header header = {
		.seconds = GUINT32_TO_BE(time / 1000000000),
		.microseconds = GUINT32_TO_BE(time % 1000000000 / 1000),
		.type = rtac_type(event),
		.lines = rtac_lines(event->modem),
	};
	GByteArray *block;

	if (!is_open(capture))
		return;
	block = g_byte_array_new();
	put(block, uint32_t, interface_of(capture, event));
	put(block, uint32_t, time >> 32);
	put(block, uint32_t, time);
	put(block, uint32_t, sizeof(header) + bytes);
	put(block, uint32_t, sizeof(header) + bytes);
	g_byte_array_append(block, (const guint8 *)&header, sizeof(header));
	for (size_t i = 0; i < bytes; i++)
		put(block, uint8_t,
		    g_array_index(event->bytes, struct serial_byte, i).value);
	pad(block);
	if (event->text)
		put_option(block, OPTION_COMMENT, event->text);
	write_block(capture, PACKET_BLOCK, block);
}

bool capture_finish(struct capture *capture)
{
	return is_open(capture) && output_close(capture->file, capture->path);
}
