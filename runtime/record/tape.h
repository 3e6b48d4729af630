/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A record's payload: fields at offsets that the translator fixed, then a tape
 * for what has no fixed place - strings, reads in loops, and faults.
 *
 * The translator numbers the reads of a handler in the order in which they run.
 * The inline half stores them by number and the body asks by number, so the
 * body may skip any that it likes.  A mark opens each turn of a loop.  A fault
 * stands for every read between the last one stored and the end of the code
 * that it cut short, and is raised only if the body asks for one of those.
 */
#ifndef DFR_RECORD_TAPE_H
#define DFR_RECORD_TAPE_H

#include "deferred/base/frame.h"
#include "deferred/base/settings.c"
#include "deferred/stap/compat/statement.h"
#include "view.h"

#if __has_include(<linux/unaligned.h>)
#include <linux/unaligned.h>
#else
#include <asm/unaligned.h>
#endif

enum dfr_entry_kind {
	DFR_ENTRY_VALUE,
	DFR_ENTRY_MARK,
	DFR_ENTRY_FAULT,
	DFR_ENTRY_PREFETCH,
};

struct dfr_entry {
	u32 id : 16; /* for a fault, the last read that it stands for */
	u32 kind : 3;
	u32 words : 13;
	u8 data[];
};

#define DFR_LAST_READ 0xffff

struct dfr_fault {
	const char *statement; /* in the module, NULL, or "" if unknown */
	u32 after;
	char message[];
} __packed;

struct dfr_prefetch {
	u64 address;
	u32 size;
} __packed;

/*
 * The same as c->dfr_half, in an inline half.  Found this way, the compiler
 * knows that a store to the frame leaves the context as it was.
 */
static __always_inline struct dfr_frame *dfr_frame_of(struct context *c)
{
	return container_of(c, struct dfr_frame, context);
}

/* Inline half.  NULL if the record is full, which the worker will report. */
static __always_inline void *dfr_tape_add(struct dfr_frame *frame, u32 id,
					  enum dfr_entry_kind kind, size_t size)
{
	struct dfr_entry *entry = (void *)(frame->record + frame->size);
	size_t words = DIV_ROUND_UP(size, 4);
	size_t end = frame->size + sizeof(*entry) + 4 * words;

	if (unlikely(end > DEFERRED_MAXRECORD)) {
		frame->state = DFR_OVERFLOWED;
		frame->context.aborted = 1;
		return NULL;
	}
	frame->size = end;
	*entry = (struct dfr_entry){ .id = id, .kind = kind, .words = words };
	return entry->data;
}

/* Inline half.  Where to store read number id, or NULL. */
static __always_inline void *dfr_put(struct dfr_frame *frame, u32 id,
				     size_t size)
{
	frame->last_read = id;
	return dfr_tape_add(frame, id, DFR_ENTRY_VALUE, size);
}

/* Inline half.  Shortens the entry that was added last. */
static inline void dfr_tape_trim(struct dfr_frame *frame, void *data,
				 size_t size)
{
	struct dfr_entry *entry = (struct dfr_entry *)data - 1;

	entry->words = DIV_ROUND_UP(size, 4);
	frame->size = entry->data + 4 * entry->words - frame->record;
}

static inline void dfr_put_bytes(struct dfr_frame *frame, u32 id,
				 const void *bytes, size_t size)
{
	void *to = dfr_put(frame, id, size);

	if (to)
		memcpy(to, bytes, size);
}

static inline void dfr_put_mark(struct dfr_frame *frame, u32 loop)
{
	frame->last_read = loop;
	dfr_tape_add(frame, loop, DFR_ENTRY_MARK, 0);
}

static noinline void dfr_put_fault(struct dfr_frame *frame, u32 last,
				   const char *message, const char *statement)
{
	/* Alone in a record, a fault always fits. */
	size_t length = strnlen(message, min_t(size_t, MAXSTRINGLEN - 1,
					       DEFERRED_MAXRECORD - 32));
	struct dfr_fault *fault;

	fault = dfr_tape_add(frame, last, DFR_ENTRY_FAULT,
			     sizeof(*fault) + length + 1);
	if (!fault)
		return;
	fault->statement = statement;
	fault->after = frame->last_read;
	memcpy(fault->message, message, length);
	fault->message[length] = '\0';
}

/* Fields are little-endian and unsigned, whatever the machine. */
static __always_inline void dfr_store(u8 *to, int width, u64 value)
{
	__le64 bytes = cpu_to_le64(value);

	__builtin_memcpy(to, &bytes, width);
}

static __always_inline s64 dfr_load(const u8 *from, int width)
{
	switch (width) {
	case 1:
		return *from;
	case 2:
		return get_unaligned_le16(from);
	case 4:
		return get_unaligned_le32(from);
	default:
		return get_unaligned_le64(from);
	}
}

static __always_inline void dfr_put_fixed(struct dfr_frame *frame, u32 id,
					  size_t offset, int width, u64 value)
{
	frame->last_read = id;
	dfr_store(frame->record + offset, width, value);
}

static inline s64 dfr_field(const struct context *c, size_t offset, int width)
{
	return dfr_load(c->dfr_body->record.payload + offset, width);
}

static inline const u8 *dfr_entry_end(const struct dfr_entry *entry)
{
	return entry->data + 4 * entry->words;
}

static inline void dfr_raise(struct context *c, const struct dfr_fault *fault)
{
	strscpy(c->error_buffer, fault->message, MAXSTRINGLEN);
	c->last_error = c->error_buffer;
	if (!fault->statement || *fault->statement)
		dfr_set_statement(c, fault->statement);
}

/*
 * Body.  Looks for entry id in this turn of the given loop (0 outside loops).
 * Returns NULL if there is none, having raised the fault that stands for it.
 */
static const struct dfr_entry *dfr_find(struct context *c, u32 id, u32 loop)
{
	const struct dfr_replay *replay = c->dfr_body;
	const u8 *at = loop ? replay->cursor : replay->tape;

	while (at < replay->end) {
		const struct dfr_entry *entry = (const void *)at;
		const struct dfr_fault *fault = (const void *)entry->data;

		at = dfr_entry_end(entry);
		if (entry->kind == DFR_ENTRY_FAULT) {
			if (fault->after < id && id <= entry->id) {
				dfr_raise(c, fault);
				break;
			}
		} else if (entry->kind == DFR_ENTRY_MARK && entry->id <= loop) {
			break;
		} else if (entry->kind == DFR_ENTRY_VALUE && entry->id == id) {
			return entry;
		}
	}
	return NULL;
}

/*
 * Body.  Raises the fault, if any, that stands for a read with no tape entry.
 */
static __always_inline void dfr_check(struct context *c, u32 id, u32 loop)
{
	if (unlikely(c->dfr_body->tape != c->dfr_body->end))
		dfr_find(c, id, loop);
}

#define DFR_MISSING_READ \
	"the deferred record lacks this value; please report this as a bug"

/* Body.  The tape's entry for a read, or NULL with an error raised. */
static inline const struct dfr_entry *dfr_get(struct context *c, u32 id,
					      u32 loop)
{
	const struct dfr_entry *entry = dfr_find(c, id, loop);

	if (!entry && !c->last_error)
		c->last_error = DFR_MISSING_READ;
	return entry;
}

/* Body.  Moves on to the next turn of a loop that lies in the loop outer. */
static inline void dfr_next_turn(struct context *c, u32 loop, u32 outer)
{
	struct dfr_replay *replay = c->dfr_body;
	const u8 *at = replay->cursor;
	const struct dfr_fault *fatal = NULL;

	while (at < replay->end) {
		const struct dfr_entry *entry = (const void *)at;

		at = dfr_entry_end(entry);
		if (entry->kind == DFR_ENTRY_FAULT && entry->id >= loop)
			fatal = (const void *)entry->data;
		if (entry->kind != DFR_ENTRY_MARK)
			continue;
		if (entry->id == loop) {
			replay->cursor = at;
			return;
		}
		if (entry->id <= outer)
			break;
	}
	if (fatal)
		dfr_raise(c, fatal);
	else
		c->last_error = DFR_MISSING_READ;
}

#endif
