// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Running one body: what the stock entry code does around a handler.  The
 * worker holds its CPU.
 */
#ifndef DFR_REPLAY_BODY_C
#define DFR_REPLAY_BODY_C

#include "deferred/base/clock.h"
#include "deferred/base/cpu.h"
#include "deferred/base/frame.h"
#include "deferred/base/manifest.h"
#include "deferred/base/phase.h"
#include "deferred/base/point.h"
#include "deferred/base/settings.c"
#include "deferred/loss/accounts.h"
#include "deferred/queue/workers.h"
#include "deferred/record/shape.h"
#include "deferred/record/tape.h"
#include "deferred/record/view.h"
#include "deferred/sink/stream.c"
#include "handler.c"
#include "hold.c"
#include "late.c"
#include "pause.c"
#include "watchdog.c"

static void dfr_call(const struct dfr_point *body, struct context *c)
{
#ifdef STP_TIMING
	Stat stat = probe_timing(body->index);
	cycles_t start = get_cycles();

	body->handler(c);
	c->dfr_body->cycles = get_cycles() - start;
	if (stat)
		_stp_stat_add(stat, c->dfr_body->cycles, 1, 1, 1, 1, 0);
#else
	body->handler(c);
#endif
}

/* Runs body as a handler of replay's point.  With no body, raises the record's fault. */
static __always_inline void dfr_run_handler(struct dfr_worker *worker,
					    const struct dfr_point *body,
					    struct dfr_replay *replay)
{
	const struct dfr_point *point = replay->point;
	struct context *c = worker->context;

	replay->locked_out = false;
	dfr_context_reset(c, point);
	c->dfr_body = replay;
	worker->frame->cpu->body = replay;
	dfr_watchdog_begin(&worker->watchdog, c);
	if (likely(body))
		dfr_call(body, c);
	else if (replay->record.id & DFR_ID_FAILED)
		dfr_find(c, DFR_LAST_READ, 0);
	else
		c->last_error =
			"this SystemTap merged or removed a deferred body";
	dfr_watchdog_watch(&worker->watchdog, NULL);
	if (unlikely(replay->output_lost))
		dfr_log(raw_smp_processor_id())->len = 0;
	if (DFR_BINARY && dfr_log(raw_smp_processor_id())->len)
		dfr_stream_text(replay, dfr_log(raw_smp_processor_id()));
	worker->frame->cpu->body = NULL;
	if (unlikely(c->last_error)) {
		dfr_watchdog_explain(&worker->watchdog, c);
		dfr_report_error(c, point);
	}
}

static u64 dfr_note_lag(struct dfr_worker *worker,
			const struct dfr_record *record)
{
	u64 lag = max_t(s64, dfr_clock() - record->stamp, 0);

	worker->bodies++;
	worker->lag_sum += lag;
	worker->lag_max = max(worker->lag_max, lag);
	return lag;
}

/* May sleep.  False if the hit was lost after all. */
static bool dfr_run_record(struct dfr_worker *worker, struct dfr_cpu *cpu,
			   const struct dfr_record *record)
{
	const struct dfr_point *point = dfr_record_point(record);
	const struct dfr_point *body = NULL;
	struct dfr_replay replay;
	struct mm_struct *mm = dfr_record_mm(record);

	replay.record = *record;
	replay.point = point;
	replay.tape = record->payload;
	replay.end = record->payload + record->size;
	replay.cpu = cpu->number;
	replay.output_lost = false;
	replay.printed = 0;
	replay.gap = NULL;
	replay.unwinding = NULL;
	replay.worker = worker;
	replay.bound = 0;
	if (likely(!(record->id & DFR_ID_FAILED))) {
		replay.tape += point->shape->size;
		body = dfr_bodies[point->shape->body];
	}
	replay.cursor = replay.tape;
	if (unlikely(mm)) {
		dfr_let_go(worker);
		mm = dfr_late_begin(worker, &replay);
		dfr_hold_again(worker);
	}
	replay.lag = dfr_note_lag(worker, record);
	dfr_run_handler(worker, body, &replay);
	worker->adopted = mm;

	if (unlikely(replay.locked_out || replay.output_lost)) {
		dfr_count_lost_at(cpu, point,
				  replay.locked_out ? DFR_LOCK_TIMEOUT :
						      DFR_RELAY_FULL,
				  1, record->stamp);
		return false;
	}
	cpu->accounts[point->index].run++;
#ifdef STP_TIMING
	cpu->accounts[point->index].body_cycles += body ? replay.cycles : 0;
#endif
	return true;
}

/* Gives back what a record holds, whether or not its body ran.  May sleep. */
static __always_inline void dfr_release_record(struct dfr_worker *worker,
					       const struct dfr_record *record)
{
	struct dfr_point *point = dfr_record_point(record);
	struct mm_struct *mm = dfr_record_mm(record);

	if (unlikely(mm)) {
		bool held = dfr_let_go(worker);

		dfr_late_end(worker->adopted);
		worker->adopted = NULL;
		mmdrop(mm);
		if (held)
			dfr_hold_again(worker);
	}
	if (point->kind == DFR_TICK)
		atomic_dec(&point->queued_ticks);
	if (unlikely(record->size > worker->largest_payload))
		worker->largest_payload = record->size;
}

/* The budget holds nothing back at exit. */
static noinline bool dfr_lacks_credit(struct dfr_worker *worker)
{
	s64 spent = dfr_clock() - worker->held_at;

	return worker->stock && !READ_ONCE(dfr_draining) &&
	       spent >= atomic64_read(&dfr_credit);
}

static __always_inline bool dfr_is_spent(struct dfr_worker *worker,
					 unsigned long deadline)
{
	return time_after(jiffies, deadline) ||
	       (deferred_budget && dfr_lacks_credit(worker));
}

/* Between bodies: whether the slice is over. */
static __always_inline bool dfr_must_stop(struct dfr_worker *worker,
					  unsigned long deadline)
{
	return need_resched() || dfr_is_spent(worker, deadline) ||
	       (worker->stock && READ_ONCE(worker->frame->cpu->owes_ticks));
}

DFR_INLINE(field);
DFR_INLINE(cpu);

static inline bool dfr_bodies_stopped(void)
{
	int state = atomic_read(session_state());

	return READ_ONCE(dfr_halted) || state == STAP_SESSION_ERROR ||
	       state == STAP_SESSION_STOPPED;
}

#endif
