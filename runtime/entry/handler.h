/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The start and end of every handler that the stock entry code calls, an inline
 * half or not.  Any context.
 */
#ifndef DFR_ENTRY_HANDLER_H
#define DFR_ENTRY_HANDLER_H

#include "deferred/base/cpu.h"
#include "deferred/base/frame.h"
#include "deferred/base/manifest.h"
#include "deferred/base/phase.h"
#include "deferred/base/point.h"
#include "deferred/capture/hit.h"
#include "deferred/loss/accounts.h"
#include "deferred/stap/compat/statement.h"
#include "running.c"

/*
 * An ordinary probe found the stock context taken, which stap does not count, or
 * was set off by our own code.
 */
static noinline void dfr_turned_away(const struct dfr_point *point,
				     const void *stack)
{
	struct dfr_cpu *cpu;

	preempt_disable_notrace();
	if (READ_ONCE(dfr_open)) {
		cpu = dfr_cpu_or_any(raw_smp_processor_id());
		if (cpu->frames && dfr_called_by_us(cpu, stack)) {
			local_inc(&cpu->accounts[point->index].own);
		} else if (!cpu->can_print) {
			dfr_count_lost(cpu, point, DFR_NO_RING, 1);
		} else if (point->inline_timer) {
			atomic_inc(&cpu->accounts[point->index].owed);
			WRITE_ONCE(cpu->owes_ticks, true);
			if (!READ_ONCE(cpu->held))
				dfr_retry_soon(cpu);
		} else {
			dfr_count_lost(cpu, point, DFR_REENTRANCY, 1);
		}
	}
	preempt_enable_notrace();
}

static struct context *dfr_ordinary_enter(const struct dfr_point *point,
					  const void *stack)
{
	struct context *c;

	/* A probe condition can start the carrier's timer after all. */
	if (point && dfr_is_carried(point))
		return NULL;
	c = dfr_is_own_hit(stack) ? NULL : _stp_runtime_entryfn_get_context();
	/* A CPU that came later has a context, but only for our halves. */
	if (c && unlikely(!dfr_log(raw_smp_processor_id())->buf)) {
		_stp_runtime_entryfn_put_context(c);
		c = NULL;
	}
	if (c)
		dfr_ordinary_begin(c, point, stack);
	else if (point)
		dfr_turned_away(point, stack);
	return c;
}

static noinline struct context *dfr_enter_slow(struct dfr_point *point,
					       const void *stack)
{
	struct context *c;

	preempt_enable_notrace();
	if (!point || point->kind < DFR_HALF)
		return dfr_ordinary_enter(point, stack);
	c = dfr_half_enter(point, stack);
	/* The stock entry code is about to count it towards MAXSKIPPED. */
	if (!INTERRUPTIBLE && !c)
		atomic_dec(skipped_count());
	return c;
}

static __always_inline struct context *dfr_enter(struct dfr_point *point,
						 const void *stack)
{
	struct dfr_frame *frame;
	struct dfr_cpu *cpu;

	preempt_disable_notrace();
	cpu = this_cpu_read(dfr_this_cpu);
	if (unlikely(!point || !point->unmetered_half || !cpu ||
		     cpu->frame->outer))
		return dfr_enter_slow(point, stack);
	frame = cpu->frame;
	dfr_frame_enter(cpu, frame, stack);
	frame->point = point;
	if (!(unsigned long)&frame->context)
		__builtin_unreachable();
	return &frame->context;
}

static __always_inline void dfr_leave(struct dfr_frame *frame)
{
	dfr_frame_leave(frame);
	preempt_enable_notrace();
}

/* The stock entry code checks the stack first, and skips the hit by itself. */
static noinline void dfr_leave_slow(struct context *c,
				    const struct dfr_point *point,
				    const void *stack)
{
	if (c && c->dfr_half)
		return dfr_half_leave(c->dfr_half);
	if (c)
		dfr_ordinary_end(c);
	_stp_runtime_entryfn_put_context(c);
	if (c || !point || point->kind < DFR_HALF || !dfr_stack_is_low(stack))
		return;
	atomic_dec(skipped_count());
	dfr_count_low_stack(point);
}

static noinline void dfr_handler_end_slow(struct context *c)
{
	if (c && unlikely(c->last_error))
		dfr_set_statement(c, dfr_locate(dfr_last_statement(c)));
	_stp_print_flush();
}

/*
 * Every way in has set these.  Knowing it, the compiler folds the handler's first tests,
 * and finds its callees' locals.
 */
static __always_inline bool dfr_handler_begin(struct context *c)
{
	if (c->nesting != -1)
		__builtin_unreachable();
	if (c->locked)
		__builtin_unreachable();
	return true;
}

/* Every handler ends in a flush of the print buffer. */
static __always_inline void dfr_handler_end(struct context *c)
{
	if (c && c->dfr_half)
		dfr_hit_end(c);
	else if (!c || !c->dfr_body)
		dfr_handler_end_slow(c);
}

#endif
