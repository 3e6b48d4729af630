// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * What a body prints, as events of the binary stream.  The translator turns a plain
 * print into an event with its arguments.  Any other text is an event with one string.
 */
#ifndef DFR_SINK_STREAM_C
#define DFR_SINK_STREAM_C

#include "deferred/base/cpu.h"
#include "deferred/base/manifest.h"
#include "deferred/queue/workers.h"
#include "deferred/record/shape.h"
#include "deferred/record/view.h"
#include "deferred/stap/compat/relay.h"
#include "deferred/stap/compat/strings.h"
#include "encoder.c"

/* A body's output ends when the relay has less room than this. */
#define DFR_RELAY_MARGIN \
	(DFR_BINARY ? 3 * DFR_PACKET_ROOM : 4 * STP_BUFFER_SIZE)

static inline bool dfr_relay_at_margin(void)
{
	return dfr_relay_room(dfr_relay_buffer(raw_smp_processor_id())) <
	       DFR_RELAY_MARGIN;
}

static __always_inline const struct dfr_task *
dfr_task_of(const struct dfr_shape *shape, const struct dfr_record *record)
{
	return shape->has_task ? (const void *)record->payload + shape->task :
				 NULL;
}

/* Body.  The packet is not full, and the values are in the encoder. */
static void dfr_stream_put(struct dfr_replay *replay,
			   const struct dfr_site *site)
{
	struct dfr_encoder *e = replay->worker->encoder;
	const struct dfr_point *point = replay->point;
	const struct dfr_task *task =
		replay->gap ? NULL : dfr_task_of(point->shape, &replay->record);
	u32 slot = dfr_class_slot(e, dfr_class_key(site, point));

	if (!e->keys[slot] || !dfr_is_same_task(e, task))
		dfr_introduce(e, site, point, task, slot);
	dfr_put_cpu(e, replay->cpu);
	dfr_put_event(e, site, slot, replay->record.stamp, false, NULL);
}

/* Body.  Empties the print buffer into the packet. */
static noinline void dfr_stream_text(struct dfr_replay *replay,
				     struct _stp_log *log)
{
	static const struct dfr_argument string = { .type = DFR_STRING };
	static const struct dfr_site text = {
		.count = 1,
		.format = "%s",
		.sources = "s",
		.names = "text",
		.arguments = &string,
	};
	struct dfr_encoder *e = replay->worker->encoder;

	if (dfr_encoder_full(e))
		dfr_encoder_renew(e);
	e->values[0] = (struct dfr_value){ log->len, log->buf };
	dfr_stream_put(replay, &text);
	log->len = 0;
}

/* Called in place of each write to the relay, with interrupts off. */
static void dfr_stream_flush(struct _stp_log *log)
{
	const struct dfr_cpu *cpu =
		READ_ONCE(dfr_cpus) ? dfr_cpus[raw_smp_processor_id()] : NULL;

	if (cpu && cpu->body)
		dfr_stream_text(cpu->body, log);
	else
		dfr_packet_write_text(log);
}

/* Body.  Gives the place for a print's values; dfr_print_end() follows. */
static inline struct dfr_value *dfr_print_begin(struct context *c)
{
	struct dfr_replay *replay = c->dfr_body;
	struct dfr_encoder *e = replay->worker->encoder;

	if (unlikely(dfr_log(raw_smp_processor_id())->len))
		_stp_print_flush();
	if (unlikely(dfr_encoder_full(e))) {
		replay->output_lost |= dfr_relay_at_margin();
		if (!replay->output_lost)
			dfr_encoder_renew(e);
	}
	return e->values;
}

/* precision is the conversion's, or -1. */
static inline struct dfr_value dfr_string_value(const char *text, int precision)
{
	return (struct dfr_value){
		dfr_strnlen(text, min_t(u32, precision, STP_BUFFER_SIZE)), text
	};
}

static inline void dfr_print_end(struct context *c, const struct dfr_site *site)
{
	if (likely(!c->dfr_body->output_lost))
		dfr_stream_put(c->dfr_body, site);
}

#endif
