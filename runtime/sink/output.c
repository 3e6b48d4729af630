// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Bodies print into the stock per-CPU buffer, which goes to the relay when it
 * is full or the worker pauses.  A body cannot wait, so the worker starts one
 * only while half of the relay is free.
 */
#ifndef DFR_SINK_OUTPUT_C
#define DFR_SINK_OUTPUT_C

#include "deferred/base/manifest.h"
#include "deferred/base/cpu.h"
#include "deferred/base/frame.h"
#include "deferred/base/phase.h"
#include "deferred/base/settings.c"
#include "deferred/loss/accounts.h"
#include "deferred/queue/workers.h"
#include "deferred/record/view.h"
#include "deferred/stap/compat/relay.h"
#include "control.c"
#include "reader.c"
#include "stream.c"

/* How long a packet may wait for more events to share its classes. */
#define DFR_HOLD (HZ / 5)

/* Called before each write to the relay, with interrupts off. */
static void dfr_output_trim(struct _stp_log *log)
{
	int number = raw_smp_processor_id();
	struct dfr_cpu *cpu = READ_ONCE(dfr_cpus) ? dfr_cpus[number] : NULL;

	if (!cpu)
		return;
	if (cpu->body && !cpu->tee) {
		cpu->body->printed += log->len;
		if (cpu->body->printed > READ_ONCE(dfr_output_wanted))
			WRITE_ONCE(dfr_output_wanted, cpu->body->printed);
	}
	if (cpu->tee) {
		cpu->tee->overflowed = true;
		log->len = 0;
	} else if (cpu->body && cpu->body->output_lost) {
		log->len = 0;
	} else if (cpu->body && dfr_relay_at_margin()) {
		/* This body will not fit.  End its output on a whole line. */
		while (log->len && log->buf[log->len - 1] != '\n')
			log->len--;
		cpu->body->output_lost = true;
	}
}

/*
 * Worker, held, before a body.  A body that prints less than half of the
 * print buffer gets into one message, so no other CPU's output comes inside its
 * lines.
 */
static __always_inline bool dfr_output_ready(struct dfr_worker *worker)
{
	int cpu = raw_smp_processor_id();
	struct rchan_buf *buf = dfr_relay_buffer(cpu);

	if (!DFR_BINARY && dfr_log(cpu)->len > STP_BUFFER_SIZE / 2)
		_stp_print_flush();
	if (likely(dfr_relay_room(buf) >=
		   buf->chan->n_subbufs * buf->chan->subbuf_size / 2))
		return dfr_control_ready();
	WRITE_ONCE(dfr_reader_was_slow, true);
	return false;
}

/* Worker, held.  Puts a loss into the stream. */
static void dfr_output_loss(struct dfr_worker *worker,
			    const struct dfr_point *point, int cpu,
			    const struct dfr_gap *gap)
{
	if (dfr_encoder_full(worker->encoder))
		dfr_encoder_renew(worker->encoder);
	dfr_put_loss(worker->encoder, point, cpu, gap);
}

static inline bool dfr_output_waiting(const struct dfr_worker *worker)
{
	return DFR_BINARY && worker->encoder->at;
}

/*
 * For how many more jiffies the open packet may wait.  It waits only where no
 * inline probe's output could overtake it.
 */
static long dfr_output_slack(const struct dfr_worker *worker)
{
	if (!dfr_manifest.only_bodies_print || dfr_recorder ||
	    READ_ONCE(dfr_draining))
		return 0;
	return worker->encoder->opened + DFR_HOLD - jiffies;
}

static inline bool dfr_output_due(const struct dfr_worker *worker)
{
	return dfr_output_waiting(worker) && dfr_output_slack(worker) <= 0;
}

/* The reader has had all that is in the buffer once it has consumed so many. */
static size_t dfr_relay_end(const struct rchan_buf *buf)
{
	size_t offset = READ_ONCE(buf->offset);

	return READ_ONCE(buf->subbufs_produced) +
	       (offset && offset <= buf->chan->subbuf_size);
}

static bool dfr_relay_unread(struct rchan_buf *buf, size_t end)
{
	return (ssize_t)(end - READ_ONCE(buf->subbufs_consumed)) > 0;
}

/*
 * Worker, held.  After a move to another CPU, false until the output left on
 * the last one has been read: stapio waits only two seconds for a missing part.
 */
static bool dfr_output_begin(struct dfr_worker *worker)
{
	int cpu = raw_smp_processor_id();

	if (cpu != worker->output_cpu && worker->output_end &&
	    dfr_reader_attached() && !READ_ONCE(dfr_abandoned) &&
	    dfr_relay_unread(dfr_relay_buffer(worker->output_cpu),
			     worker->output_end))
		return false;
	worker->output_cpu = cpu;
	return true;
}

static void dfr_output_end(struct dfr_worker *worker)
{
	if (!DFR_BINARY)
		_stp_print_flush();
	else if (dfr_output_due(worker) &&
		 (!dfr_relay_at_margin() || READ_ONCE(dfr_abandoned)))
		dfr_encoder_send(worker->encoder);
}

/* Worker, held: the reader closes sub-buffers too, from this CPU. */
static void dfr_output_leave(struct dfr_worker *worker)
{
	worker->output_end =
		dfr_relay_end(dfr_relay_buffer(worker->output_cpu));
}

/*
 * Process context.  The reader's progress on all CPUs; false once it has read
 * everything.  It wakes the readers, as the stock timer leaves out offline CPUs.
 */
static bool dfr_output_unread(size_t *consumed)
{
	bool unread = false;
	int cpu;

	*consumed = 0;
	for_each_possible_cpu(cpu) {
		struct rchan_buf *buf = dfr_relay_buffer(cpu);

		if (!buf)
			continue;
		*consumed += READ_ONCE(buf->subbufs_consumed);
		if (!dfr_relay_unread(buf, dfr_relay_end(buf)))
			continue;
		unread = true;
		wake_up_interruptible(&buf->read_wait);
	}
	return unread;
}

static inline unsigned long dfr_drain_patience(void)
{
	return msecs_to_jiffies(deferred_drain_timeout_ms);
}

/* Worker, not held.  At exit, gives up when the user does, or the reader has long read nothing. */
static void dfr_mind_reader(struct dfr_worker *worker, bool blocked)
{
	size_t consumed = 0;

	if (blocked) {
		dfr_output_unread(&consumed);
		dfr_control_nudge();
	}
	if (!READ_ONCE(dfr_draining))
		return;
	dfr_abandon(dfr_reader_verdict());
	if (!blocked || !worker->waiting ||
	    consumed != worker->relay_consumed) {
		worker->waiting = blocked;
		worker->relay_consumed = consumed;
		worker->relay_moved = jiffies;
	} else if (time_after(jiffies,
			      worker->relay_moved + dfr_drain_patience())) {
		dfr_abandon(DFR_READER_STALLED);
	}
}

/*
 * Process context, at exit.  stapio stops reading as soon as the module says
 * that it is done, so wait here until it has caught up, or say why not.  A
 * reader that has stalled before gets a second to move; after a repeated
 * interrupt it gets a second in all.
 */
static enum dfr_give_up dfr_output_wait(void)
{
	unsigned long patience = dfr_drain_patience();
	unsigned long moved = jiffies;
	size_t before = 0, consumed;

	while (dfr_output_unread(&consumed)) {
		enum dfr_give_up why = dfr_reader_verdict();

		if (why == DFR_READER_GONE || fatal_signal_pending(current))
			return DFR_READER_GONE;
		if (why || READ_ONCE(dfr_abandoned))
			patience = min_t(unsigned long, patience, HZ);
		if (!why && consumed != before)
			moved = jiffies;
		before = consumed;
		if (time_after(jiffies, moved + patience))
			return why ?: DFR_READER_STALLED;
		schedule_timeout_killable(1);
	}
	return DFR_PATIENT;
}

#endif
