/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The path of a hit.  The inline half builds its record in its frame, and one
 * short section with interrupts off stamps it and copies it to the ring.  All
 * of this runs in any context, NMI included, so it never locks, warns or
 * prints.
 */
#ifndef DFR_CAPTURE_HIT_H
#define DFR_CAPTURE_HIT_H

#include <linux/sched/mm.h>

#include "deferred/base/clock.h"
#include "deferred/base/cpu.h"
#include "deferred/base/frame.h"
#include "deferred/base/phase.h"
#include "deferred/base/point.h"
#include "deferred/base/settings.c"
#include "deferred/loss/accounts.h"
#include "deferred/loss/pairs.h"
#include "deferred/queue/recorder.c"
#include "deferred/queue/wake.c"
#include "deferred/record/shape.h"
#include "deferred/record/tape.h"
#include "deferred/ring/ring.h"
#include "deferred/stap/compat/context.h"
#include "deferred/stap/compat/statement.h"
#include "meter.h"
#include "tee.c"

#ifdef DFR_SUPPRESS_HANDLER_ERRORS
#define DFR_ERRORS_ARE_FATAL false
#else
#define DFR_ERRORS_ARE_FATAL (MAXERRORS == 0)
#endif

/* The test by which the stock entry code skips a hit. */
static __always_inline bool dfr_stack_is_low(const void *stack)
{
	return ((unsigned long)stack & (THREAD_SIZE - 1)) <
	       MINSTACKSPACE + sizeof(struct thread_info);
}

static noinline void dfr_count_low_stack(const struct dfr_point *point)
{
	preempt_disable_notrace();
	if (READ_ONCE(dfr_open) &&
	    atomic_read(session_state()) == STAP_SESSION_RUNNING)
		dfr_lose_unseen(dfr_cpu_or_any(raw_smp_processor_id()), point,
				DFR_LOW_STACK);
	preempt_enable_notrace();
}

static noinline struct context *dfr_half_enter_slow(struct dfr_point *point,
						    const void *stack)
{
	struct dfr_cpu *cpu = this_cpu_read(dfr_this_cpu);

	if (!cpu) {
		if (READ_ONCE(dfr_open))
			dfr_lose_unseen(dfr_cpu_or_any(raw_smp_processor_id()),
					point, DFR_NO_RING);
	} else if (dfr_called_by_us(cpu, stack)) {
		local_inc(&cpu->accounts[point->index].own);
	} else if (!cpu->frame->inner) {
		dfr_lose_unseen(cpu, point, DFR_NESTING);
	} else {
		return &cpu->frame->context;
	}
	preempt_enable_notrace();
	return NULL;
}

static __always_inline struct context *dfr_half_enter(struct dfr_point *point,
						      const void *stack)
{
	struct dfr_frame *frame;
	struct dfr_cpu *cpu;

	preempt_disable_notrace();
	cpu = this_cpu_read(dfr_this_cpu);
	if (unlikely(!cpu || cpu->frame->outer) &&
	    !dfr_half_enter_slow(point, stack))
		return NULL;
	frame = cpu->frame;
	dfr_frame_enter(cpu, frame, stack);
	frame->point = point;
	if (likely(!dfr_metering) || dfr_meter_begin(frame, point))
		return &frame->context;
	dfr_frame_leave(frame);
	preempt_enable_notrace();
	return NULL;
}

static __always_inline void dfr_half_leave(struct dfr_frame *frame)
{
	if (unlikely(dfr_metering))
		dfr_meter_end(frame);
	dfr_frame_leave(frame);
	preempt_enable_notrace();
}

/* Storing a value takes statements that the inline handler did not need. */
static __always_inline void dfr_fill_budget(struct context *c)
{
#ifndef STAP_SUPPRESS_TIME_LIMITS_ENABLE
	c->actionremaining = 4 * MAXACTION_INTERRUPTIBLE;
#endif
}

/* What the translator knows of a half. */
enum dfr_trait {
	DFR_PLAIN =
		1, /* its record can have no tape, and it asks for nothing */
	DFR_IN_A_FRAME =
		2, /* whatever the SystemTap; stap/hooks.h checks that */
	DFR_HAS_REGISTERS = 4,
};

/* The first statement of an inline half.  size is that of its fixed fields. */
static __always_inline void dfr_hit_begin(struct context *c, u32 size,
					  unsigned int traits)
{
	struct dfr_frame *frame = dfr_frame_of(c);

	if (unlikely(!c->dfr_half)) {
		if (traits & DFR_IN_A_FRAME)
			__builtin_unreachable();
		c->last_error =
			"this kind of probe cannot be deferred with this SystemTap";
		return;
	}
	if ((traits & DFR_HAS_REGISTERS) && !c->kregs)
		__builtin_unreachable();
	if (c->dfr_body)
		__builtin_unreachable();
#ifdef DFR_APART
	c->probe_point = frame->point->pp;
#endif
	frame->state = DFR_HIT;
	if (IS_ENABLED(DFR_READS_IN_LOOPS))
		frame->slack = 0;
	frame->size = size;
	frame->last_read = 0;
	/*
	 * These hold already.  Saying so lets the compiler drop the checks that
	 * stap puts around each call of a function.
	 */
	if (frame->shape)
		__builtin_unreachable();
	if (c->last_error)
		__builtin_unreachable();
	c->nesting = 0;
	c->aborted = 0;
	dfr_fill_budget(c);
}

/* A point learns the shape of its records from its first. */
static void dfr_bind(struct dfr_point *point, const struct dfr_shape *shape,
		     enum stp_probe_type type)
{
	WRITE_ONCE(point->type, type);
	if (point->tag != DFR_TAG_LONG)
		WRITE_ONCE(dfr_tags[point->tag].size, shape->size);
	WRITE_ONCE(point->shape, shape);
	/* Another CPU that finds this set will skip the stores above. */
	smp_store_release(&point->bound_end, point->end);
}

/* The hit has passed its filter.  Returns where its fixed fields go. */
static __always_inline u8 *dfr_keep(struct context *c,
				    const struct dfr_shape *shape)
{
	struct dfr_frame *frame = dfr_frame_of(c);

	frame->shape = shape;
	return frame->record;
}

/* A fast timer gives way while the lane is crowded, so a slow one has room. */
static bool dfr_tick_fits(struct dfr_ring *ring, struct dfr_point *point,
			  u32 size)
{
	if (dfr_ring_room_slow(ring, size) == DFR_FULL ||
	    (ring->crowded && atomic_read(&point->queued_ticks)))
		return false;
	atomic_inc(&point->queued_ticks);
	return true;
}

static bool dfr_hit_fits(struct dfr_cpu *cpu, struct dfr_ring *ring, u32 size)
{
	enum dfr_room room = dfr_ring_room_slow(ring, size);

	if (dfr_recorder)
		return room != DFR_FULL || dfr_overwrite(cpu, ring, size);
	if (room == DFR_ROOM_CROWDED ||
	    (ring->crowded && READ_ONCE(dfr_rescue_sleeps)))
		dfr_wake(cpu);
	return room != DFR_FULL;
}

/* The worker drops this reference: the last one frees, which a hit may not. */
static void dfr_hold_mm(struct dfr_frame *frame)
{
	struct mm_struct *mm = current->flags & PF_KTHREAD ? NULL : current->mm;

	if (mm)
		mmgrab(mm);
	memcpy(frame->record, &mm, sizeof(mm));
}

/* The half has run. */
static void dfr_lose(const struct dfr_frame *frame, enum dfr_cause cause)
{
	dfr_mark_hit(frame->point,
		     frame->shape ? DFR_LOST_KEPT : DFR_LOST_UNSEEN);
	dfr_count_lost(frame->cpu, frame->point, cause, 1);
}

/* Queues any record on any lane.  It has no shape if it reports a failure. */
static noinline void dfr_submit_slow(struct dfr_frame *frame)
{
	const struct dfr_shape *shape = frame->shape;
	struct dfr_point *point = frame->point;
	struct dfr_cpu *cpu = frame->cpu;
	bool tick = point->kind == DFR_TICK;
	int lane = tick ? DFR_LANE_TICKS : DFR_LANE_MAIN;
	u32 tag =
		shape && frame->size == shape->size ? point->tag : DFR_TAG_LONG;
	struct dfr_ring *ring;
	unsigned long flags;

	if (shape && !smp_load_acquire(&point->bound_end))
		dfr_bind(point, shape, frame->context.probe_type);
	if (shape && point->role->paired && READ_ONCE(dfr_shedding)) {
		dfr_lose(frame, DFR_OVER_BUDGET);
		return dfr_attend(cpu);
	}
	raw_local_irq_save(flags);
	if (cpu->writing[lane] && !tick)
		lane = DFR_LANE_NESTED;
	if (cpu->writing[lane]) {
		dfr_lose(frame, DFR_NESTING);
		goto out;
	}
	WRITE_ONCE(cpu->writing[lane], true);
	barrier();
	ring = &cpu->lanes[lane];
	if (tick && !dfr_tick_fits(ring, point, frame->size)) {
		dfr_count_unrun(cpu, point, DFR_COALESCED);
	} else if (!tick && !dfr_ring_room(ring, frame->size) &&
		   !dfr_hit_fits(cpu, ring, frame->size)) {
		dfr_lose(frame, DFR_RING_FULL);
	} else if (shape && dfr_is_orphan(point)) {
		dfr_lose(frame, DFR_UNPAIRED);
	} else {
		if (shape && shape->mm)
			dfr_hold_mm(frame);
		dfr_ring_write(ring, dfr_clock(), tag,
			       point->index | (shape ? 0 : DFR_ID_FAILED),
			       frame->record, frame->size);
		dfr_mark_hit(point, DFR_QUEUED);
	}
	barrier();
	WRITE_ONCE(cpu->writing[lane], false);
out:
	raw_local_irq_restore(flags);
	dfr_attend(cpu);
}

/* Replaces the record with one that makes the worker report an error. */
static void dfr_fail(struct dfr_frame *frame, const char *message,
		     const char *statement)
{
	frame->size = 0;
	frame->last_read = 0;
	frame->state = DFR_HIT;
	dfr_put_fault(frame, DFR_LAST_READ, message, statement);
}

static void dfr_lose_large(struct dfr_frame *frame)
{
	const struct dfr_field *field = frame->shape->fields;

	/* A loop's mark has no field, but the read after it does. */
	while (field->name && field->id < max_t(u32, frame->overflowed_at, 1))
		field++;
	WRITE_ONCE(frame->point->too_large_at,
		   field->name ? field->place : frame->point->role->place);
	if (frame->size + frame->excess > READ_ONCE(dfr_record_wanted))
		WRITE_ONCE(dfr_record_wanted, frame->size + frame->excess);
	dfr_lose(frame, DFR_TOO_LARGE);
}

/*
 * No further handler runs, as after an inline exit().  The session ends once the
 * queue has got this far, while stapio still reads what the bodies tell it.
 */
static void dfr_stop(struct dfr_cpu *cpu)
{
	atomic_cmpxchg(session_state(), STAP_SESSION_RUNNING,
		       STAP_SESSION_STOPPING);
	WRITE_ONCE(dfr_stopping, true);
	smp_mb(); /* as E in queue/wake.c */
	if (dfr_recorder || !dfr_can_wake())
		_stp_exit();
	else
		dfr_wake(cpu);
}

/* After a fault, which may have come in the middle of a read. */
static inline void dfr_end_read(struct dfr_frame *frame)
{
	dfr_tee_end(frame);
	frame->format_id = 0;
}

static noinline void dfr_hit_end_slow(struct dfr_frame *frame)
{
	struct context *c = &frame->context;
	bool failed = c->last_error && !frame->shape;

	dfr_end_read(frame);
	if (failed)
		dfr_fail(frame, c->last_error, dfr_last_statement(c));
	else if (c->last_error)
		dfr_put_fault(frame, DFR_LAST_READ, c->last_error,
			      dfr_last_statement(c));
	if (c->last_error && frame->point->role->stops && DFR_ERRORS_ARE_FATAL)
		frame->asks |= DFR_ASK_STOP;
	/* The stock exit code would report it here, under the transport's locks. */
	c->last_error = NULL;
	/* The next error might not overwrite the places of inner calls. */
	if (DFR_STATEMENTS > 1)
		dfr_set_statement(c, NULL);

	if (frame->state == DFR_LOCKED_OUT)
		dfr_lose(frame, DFR_LOCK_TIMEOUT);
	else if (frame->state == DFR_OVERFLOWED && frame->shape)
		dfr_lose_large(frame);
	else if (failed || frame->shape)
		dfr_submit_slow(frame);
	else if (frame->state != DFR_NOT_A_HIT)
		local_inc(&frame->cpu->accounts[frame->point->index].filtered);
	if (frame->asks & DFR_ASK_DUMP)
		dfr_dump();
	if (frame->asks & DFR_ASK_STOP)
		dfr_stop(frame->cpu);
	frame->shape = NULL;
	frame->asks = 0;
	frame->leaving = false;
}

/*
 * The last statement of an inline half.  It queues the usual record, whose size is a
 * constant here if it is plain.  False leaves the hit to dfr_hit_end().
 */
static __always_inline bool dfr_submit(struct context *c, u32 fixed_size,
				       bool plain)
{
	struct dfr_frame *frame = dfr_frame_of(c);
	struct dfr_cpu *cpu = frame->cpu;
	struct dfr_ring *ring = &cpu->lanes[DFR_LANE_MAIN];
	const struct dfr_point *point = frame->point;
	u32 size = plain ? fixed_size : frame->size;
	unsigned long flags;
	u64 stamp;

	if (!frame->shape || unlikely(cpu->writing[DFR_LANE_MAIN]) ||
	    (!plain && unlikely(frame->state != DFR_HIT || frame->asks)) ||
	    unlikely(!dfr_needs_no_mark(smp_load_acquire(&point->bound_end))))
		return false;
	raw_local_irq_save(flags);
	WRITE_ONCE(cpu->writing[DFR_LANE_MAIN], true);
	barrier();
	/* A call here, for the other clock, would have every hit save registers. */
	if (unlikely(!dfr_ring_room(ring, size) ||
		     (DFR_ARCH_CYCLES && !dfr_clock_cycles))) {
		WRITE_ONCE(cpu->writing[DFR_LANE_MAIN], false);
		raw_local_irq_restore(flags);
		return false;
	}
	stamp = DFR_ARCH_CYCLES ? dfr_arch_cycles() : dfr_clock();
	dfr_ring_write(ring, stamp,
		       size == fixed_size ? point->tag : DFR_TAG_LONG,
		       point->index, frame->record, size);
	barrier();
	WRITE_ONCE(cpu->writing[DFR_LANE_MAIN], false);
	raw_local_irq_restore(flags);
	frame->shape = NULL;
	frame->state = DFR_NOT_A_HIT;
	dfr_attend(cpu);
	return true;
}

/* The half is leaving, with no error.  True if the hit is filtered, and that is all. */
static __always_inline bool dfr_reject(struct context *c)
{
	struct dfr_frame *frame = dfr_frame_of(c);

	if (frame->state != DFR_HIT || frame->shape || unlikely(frame->asks))
		return false;
	local_inc(&frame->cpu->accounts[frame->point->index].filtered);
	frame->state = DFR_NOT_A_HIT;
	return true;
}

/* Ends each inline half that does not return from stap/half.h. */
static noinline notrace void dfr_hit_end(struct context *c)
{
	struct dfr_frame *frame = dfr_frame_of(c);

	if (likely(!c->last_error && frame->state == DFR_NOT_A_HIT))
		return;
	if (c->last_error || !dfr_reject(c))
		dfr_hit_end_slow(frame);
	frame->state = DFR_NOT_A_HIT;
}

DFR_INLINE(hit);
DFR_INLINE(next);
DFR_INLINE(submit);
DFR_INLINE(settle);
DFR_INLINE(put_1);
DFR_INLINE(put_2);
DFR_INLINE(put_4);
DFR_INLINE(put_8);
DFR_INLINE(put_nothing);

#endif
