// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Output that waits in the relay while no stapio is attached.  The kernel would
 * overwrite it by the page, and the next reader would start in mid-message and throw
 * all away.  So the writer takes the reader's part, drops the oldest messages whole,
 * and counts them.
 */
#ifndef DFR_SINK_UNREAD_C
#define DFR_SINK_UNREAD_C

#include "deferred/loss/accounts.h"
#include "deferred/stap/compat/relay.h"
#include "control.c"

/* A line that starts in one message may go on for several. */
#define DFR_MOST_PARTS_OF_A_LINE 8

/* subbuf counts from the start of the session, as the relay's own figures do. */
struct dfr_cursor {
	size_t subbuf, offset;
};

/* To the next sub-buffer, if this one is closed and has no more. */
static void dfr_skip_padding(const struct rchan_buf *buf, struct dfr_cursor *at)
{
	while (at->subbuf != buf->subbufs_produced &&
	       at->offset + buf->padding[at->subbuf % buf->chan->n_subbufs] >=
		       buf->chan->subbuf_size)
		*at = (struct dfr_cursor){ at->subbuf + 1 };
}

static const char *dfr_bytes_at(const struct rchan_buf *buf,
				const struct dfr_cursor *at)
{
	return buf->start +
	       at->subbuf % buf->chan->n_subbufs * buf->chan->subbuf_size +
	       at->offset;
}

/*
 * Moves past a message, and counts it.  False if it does not end in a closed
 * sub-buffer.  dfr_relay_send() has kept its header in one piece.
 */
static bool dfr_pass_message(const struct rchan_buf *buf, struct dfr_cursor *at,
			     long *count, bool *ends_line)
{
	struct _stp_trace header;
	size_t left, part;

	if (at->subbuf == buf->subbufs_produced)
		return false;
	memcpy(&header, dfr_bytes_at(buf, at), sizeof(header));
	at->offset += sizeof(header);
	*count = DFR_BINARY;
	for (left = header.pdu_len; left; left -= part) {
		const char *bytes;
		size_t i;

		dfr_skip_padding(buf, at);
		if (at->subbuf == buf->subbufs_produced)
			return false;
		bytes = dfr_bytes_at(buf, at);
		part = min(left, buf->chan->subbuf_size - at->offset -
					 buf->padding[at->subbuf %
						      buf->chan->n_subbufs]);
		for (i = 0; !DFR_BINARY && i < part; i++)
			*count += bytes[i] == '\n';
		*ends_line = DFR_BINARY || bytes[part - 1] == '\n';
		at->offset += part;
	}
	dfr_skip_padding(buf, at);
	return true;
}

static void dfr_move_reader(struct rchan_buf *buf, struct dfr_cursor to)
{
	buf->bytes_consumed = to.offset;
	WRITE_ONCE(buf->subbufs_consumed, to.subbuf);
}

/* Interrupts are off, on the buffer's CPU. */
static noinline void dfr_drop_oldest(struct rchan_buf *buf, size_t wanted)
{
	struct dfr_cursor at = { buf->subbufs_consumed, buf->bytes_consumed };
	unsigned int parts = 0;
	bool ends_line = true;
	long count;

	dfr_skip_padding(buf, &at);
	while ((dfr_relay_free(buf) < wanted ||
		(!ends_line && ++parts < DFR_MOST_PARTS_OF_A_LINE)) &&
	       dfr_pass_message(buf, &at, &count, &ends_line)) {
		dfr_move_reader(buf, at);
		atomic_long_add(count, &dfr_overwritten);
	}
}

static bool dfr_is_header(const struct rchan_buf *buf,
			  const struct dfr_cursor *at)
{
	struct _stp_trace header;

	if (at->offset + sizeof(header) >= buf->chan->subbuf_size)
		return false;
	memcpy(&header, dfr_bytes_at(buf, at), sizeof(header));
	return header.pdu_len <= U16_MAX &&
	       header.sequence <= (u32)atomic_read(&_stp_seq.seq);
}

/*
 * Process context, once stapio has gone and before any writer drops output.  It reads a
 * header and then the text.  If it was killed in between, the next is to read both.
 */
static void dfr_rewind_readers(void)
{
	int cpu;

	for_each_possible_cpu(cpu) {
		struct rchan_buf *buf = dfr_relay_buffer(cpu);
		struct dfr_cursor at;

		if (!buf || buf->bytes_consumed < sizeof(struct _stp_trace))
			continue;
		at = (struct dfr_cursor){ buf->subbufs_consumed,
					  buf->bytes_consumed };
		if (dfr_is_header(buf, &at) ||
		    (at.subbuf == READ_ONCE(buf->subbufs_produced) &&
		     at.offset == READ_ONCE(buf->offset)))
			continue;
		at.offset -= sizeof(struct _stp_trace);
		if (dfr_is_header(buf, &at))
			dfr_move_reader(buf, at);
	}
}

/* Process context.  Tells of what was dropped since it last did. */
static void dfr_tell_overwritten(void)
{
	static long told;
	long count = atomic_long_read(&dfr_overwritten) - told;

	told += count;
	if (count)
		dfr_warn_of_loss(
			"%ld %s of output were overwritten while no stapio was attached; attach sooner, or raise -s",
			count, DFR_BINARY ? "packets" : "lines");
}

#endif
