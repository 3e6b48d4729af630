// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Running one body: what the stock entry code does around a handler.  The
 * worker is pinned to a CPU that has a stock context.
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
#include "deferred/stap/compat/context.h"
#include "deferred/stap/compat/statement.h"
#include "late.c"
#include "watchdog.c"

/* How often a body waits MAXTRYLOCK for an inline probe to release a global. */
#define DFR_LOCK_ATTEMPTS 100

/* By the number in their roles. */
static struct dfr_point *dfr_bodies[DFR_BODIES];

static void dfr_context_reset(struct context *c, const struct dfr_point *point)
{
	c->aborted = 0;
	c->locked = 0;
	dfr_set_statement(c, NULL);
	c->last_error = NULL;
	c->nesting = -1;
	c->kregs = NULL;
	dfr_context_forget(c);
	c->probe_point = point->pp;
	c->probe_name = point->pp;
	c->probe_type = point->type;
	memset(&c->ips, 0, sizeof(c->ips));
#ifndef STAP_SUPPRESS_TIME_LIMITS_ENABLE
	c->actionremaining = DEFERRED_MAXACTION;
#endif
}

static void dfr_report_error(struct context *c, const struct dfr_point *point)
{
	const char *statement = dfr_last_statement(c);
	const char *place = dfr_locate(statement);
	/* Where the place is not the user's, that of the probe must do. */
	bool probe = point->role && (!place || place == statement);

	atomic_inc(error_count());
#ifndef DFR_SUPPRESS_HANDLER_ERRORS
	/* The lines before the error should reach the user before it does. */
	_stp_print_flush();
	_stp_softerror("%s%s%s%s%s", c->last_error, place ? " near " : "",
		       place ?: "", probe ? ", in the probe at " : "",
		       probe ? point->role->place : "");
	if (atomic_read(error_count()) > MAXERRORS) {
		atomic_set(session_state(), STAP_SESSION_ERROR);
		_stp_exit();
	}
#endif
}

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

/*
 * Runs body as a handler of replay's point.  With no body, raises the record's fault.
 * May sleep afterwards, so that handlers in a row do not hold the CPU.
 */
static void dfr_run_handler(struct dfr_worker *worker,
			    const struct dfr_point *body,
			    struct dfr_replay *replay)
{
	const struct dfr_point *point = replay->point;
	struct dfr_frame *frame = dfr_own_begin();
	struct dfr_cpu *here = dfr_cpus[raw_smp_processor_id()];
	struct context *c = _stp_runtime_entryfn_get_context();

	/* Its holders all run with preemption off, so it is free. */
	replay->locked_out = !c;
	if (likely(c)) {
		dfr_context_reset(c, point);
		c->dfr_body = replay;
		here->body = replay;
		dfr_watchdog_begin(&worker->watchdog, c);
		if (likely(body))
			dfr_call(body, c);
		else if (replay->record.id & DFR_ID_FAILED)
			dfr_find(c, DFR_LAST_READ, 0);
		else
			c->last_error =
				"this SystemTap merged or removed a deferred body";
		dfr_watchdog_end(&worker->watchdog);
		if (unlikely(replay->output_lost))
			dfr_log(raw_smp_processor_id())->len = 0;
		if (DFR_BINARY && dfr_log(raw_smp_processor_id())->len)
			dfr_stream_text(replay,
					dfr_log(raw_smp_processor_id()));
		here->body = NULL;
		c->dfr_body = NULL;
		if (unlikely(c->last_error)) {
			dfr_watchdog_explain(&worker->watchdog, c);
			dfr_report_error(c, point);
		}
		c->probe_point = NULL;
		_stp_runtime_entryfn_put_context(c);
	}
	dfr_own_end(frame);
	if (need_resched())
		cond_resched();
}

static u64 dfr_note_lag(struct dfr_worker *worker,
			const struct dfr_record *record)
{
	/* The raw clock is a kernel function, which the script may probe. */
	struct dfr_frame *frame = dfr_clock_cycles ? NULL : dfr_own_begin();
	u64 lag = max_t(s64, dfr_clock() - record->stamp, 0);

	if (!dfr_clock_cycles)
		dfr_own_end(frame);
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
	struct mm_struct *mm;
	int attempts = DFR_LOCK_ATTEMPTS;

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
	mm = dfr_late_begin(worker, &replay);
	replay.lag = dfr_note_lag(worker, record);
	/*
	 * A body is one function call, so it takes its locks before its first
	 * statement, and running it again after a time-out repeats nothing.
	 */
	do {
		dfr_run_handler(worker, body, &replay);
	} while (unlikely(replay.locked_out) && --attempts);
	dfr_late_end(mm);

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

/* Gives back what a record holds, whether or not its body ran. */
static void dfr_release_record(const struct dfr_record *record)
{
	struct dfr_point *point = dfr_record_point(record);
	struct mm_struct *mm = dfr_record_mm(record);

	if (mm)
		mmdrop(mm);
	if (point->kind == DFR_TICK)
		atomic_dec(&point->queued_ticks);
}

static inline bool dfr_bodies_stopped(void)
{
	int state = atomic_read(session_state());

	return READ_ONCE(dfr_halted) || state == STAP_SESSION_ERROR ||
	       state == STAP_SESSION_STOPPED;
}

#endif
