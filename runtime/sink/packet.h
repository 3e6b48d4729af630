/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The binary stream's packets, as docs/stream.md specifies them.  Each is one relay
 * message, and can be read with no other, since stapio may start a new file at any.
 */
#ifndef DFR_SINK_PACKET_H
#define DFR_SINK_PACKET_H

#include <linux/bitops.h>
#include <linux/percpu.h>
#include <linux/timekeeping.h>

#include "deferred/base/clock.h"
#include "deferred/record/tape.h"
#include "deferred/stap/compat/relay.h"

#define DFR_STREAM_VERSION 1

enum dfr_item {
	DFR_ITEM_TEXT,
	DFR_ITEM_CLOCK,
	DFR_ITEM_TIME,
	DFR_ITEM_CPU,
	DFR_ITEM_TASK,
	DFR_ITEM_NO_TASK,
	DFR_ITEM_CLASS,
	DFR_ITEM_LOSS,
	DFR_ITEM_END,
	DFR_ITEM_EVENT = 128, /* plus its class's slot */
};

struct dfr_packet_header {
	u8 version;
	char magic[2];
	u8 balance; /* makes the header's bytes add up to zero */
	__le16 length;
	__le16 source;
	__le32 serial;
	__le32 checksum;
} __packed;

/* Room for a header, the clock, the time and one more tag. */
#define DFR_PREAMBLE (sizeof(struct dfr_packet_header) + 32)

static DEFINE_PER_CPU(u32, dfr_packet_serial);

static __always_inline u8 *dfr_put_signed(u8 *to, s64 value)
{
	return dfr_write_varint(to, (u64)value << 1 ^ (value >> 63));
}

/* Any context. */
static u8 *dfr_put_clock(u8 *to)
{
	*to++ = DFR_ITEM_CLOCK;
	to = dfr_put_signed(to, ktime_get_real_fast_ns() -
					dfr_stamp_to_ns(dfr_clock()));
	return dfr_write_varint(to, STP_BUFFER_SIZE);
}

static __always_inline u32 dfr_checksum_step(u32 sum, u32 word)
{
	return rol32((sum ^ word) * 0x9e3779b1, 13);
}

static u32 dfr_checksum(const u8 *bytes, size_t length)
{
	u32 sum = length, rest = 0;
	size_t i;

	for (i = 0; i + 4 <= length; i += 4)
		sum = dfr_checksum_step(sum, get_unaligned_le32(bytes + i));
	while (length > i)
		rest = rest << 8 | bytes[--length];
	return dfr_checksum_step(sum, rest);
}

/*
 * Interrupts are off, and the print lock is held.  The packet starts with room for
 * its header.  One that the relay refuses still takes its number.
 */
static void dfr_packet_write(u8 *start, const u8 *end)
{
	struct dfr_packet_header *header = (void *)start;
	struct _stp_log message = { .buf = (char *)start, .len = end - start };
	size_t length = message.len - sizeof(*header), i;
	u8 sum = 0;

	*header = (struct dfr_packet_header){
		.version = 0xf8 + DFR_STREAM_VERSION,
		.magic = { 'D', 'R' },
		.length = cpu_to_le16(length),
		.source = cpu_to_le16(raw_smp_processor_id()),
		.serial = cpu_to_le32(this_cpu_inc_return(dfr_packet_serial)),
		.checksum = cpu_to_le32(
			dfr_checksum(start + sizeof(*header), length)),
	};
	for (i = 0; i < sizeof(*header); i++)
		sum += start[i];
	header->balance = -sum;
	dfr_relay_send(&message);
}

/* Any context that may print. */
static void dfr_packet_send(u8 *start, const u8 *end)
{
	unsigned long flags;

	if (!_stp_print_trylock_irqsave(&flags)) {
		this_cpu_inc(dfr_packet_serial);
		atomic_inc(&_stp_transport_failures);
		return;
	}
	dfr_packet_write(start, end);
	_stp_print_unlock_irqrestore(&flags);
}

/* Starts a packet that holds one item, of this moment. */
static u8 *dfr_put_preamble(u8 *start, enum dfr_item item)
{
	u8 *to = dfr_put_clock(start + sizeof(struct dfr_packet_header));

	*to++ = DFR_ITEM_TIME;
	to = dfr_write_varint(to, dfr_stamp_to_ns(dfr_clock()));
	*to++ = item;
	return to;
}

/*
 * As dfr_packet_write(), for what an inline probe printed.  The packet is built in
 * the print buffer itself, so the last bytes of a full one make a second.
 */
static noinline void dfr_packet_write_text(struct _stp_log *log)
{
	u8 *buffer = (u8 *)log->buf, preamble[DFR_PREAMBLE], rest[DFR_PREAMBLE];
	size_t room = dfr_put_preamble(preamble, DFR_ITEM_TEXT) - preamble;
	size_t length = min_t(size_t, log->len, STP_BUFFER_SIZE - room);
	size_t left = log->len - length;

	log->len = 0;
	memcpy(rest, buffer + length, left);
	memmove(buffer + room, buffer, length);
	memcpy(buffer, preamble, room);
	dfr_packet_write(buffer, buffer + room + length);
	if (!left)
		return;
	memcpy(buffer + room, rest, left);
	dfr_packet_write(buffer, buffer + room + left);
}

/* Process context.  Lets a reader tell a whole stream from one cut between packets. */
static void dfr_packet_send_end(void)
{
	u8 packet[DFR_PREAMBLE];

	preempt_disable();
	dfr_packet_send(packet, dfr_put_preamble(packet, DFR_ITEM_END));
	preempt_enable();
}

#endif
