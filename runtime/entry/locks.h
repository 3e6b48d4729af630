/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The locks of the globals of a half or an inline probe.  Any context, with preemption off. */
#ifndef DFR_ENTRY_LOCKS_H
#define DFR_ENTRY_LOCKS_H

#include "deferred/base/cpu.h"
#include "deferred/base/frame.h"
#include "deferred/queue/parked.h"
#include "deferred/record/view.h"

/* There the stock locks are plain spin locks. */
#define DFR_READERS_EXCLUDE IS_ENABLED(CONFIG_PREEMPT_RT)

static bool dfr_holds(const struct context *holder,
		      const struct stp_probe_lock *wanted)
{
	return dfr_clashes(holder->dfr_locks, holder->dfr_lock_count, wanted,
			   DFR_READERS_EXCLUDE);
}

/* Whether the code that a handler in this frame interrupts holds the lock. */
static bool dfr_held_beneath(const struct dfr_frame *frame,
			     const struct stp_probe_lock *wanted)
{
	const struct dfr_replay *body = frame->cpu ? frame->cpu->body : NULL;

	if (body && dfr_holds(body->worker->context, wanted))
		return true;
	while ((frame = frame->outer))
		if (dfr_holds(&frame->context, wanted))
			return true;
	return dfr_holds(_stp_runtime_get_context(), wanted);
}

/* Waiting for such a lock would keep an interrupt spinning to no purpose. */
static bool dfr_wait_is_hopeless(const struct dfr_frame *frame,
				 const struct stp_probe_lock *locks,
				 unsigned int count)
{
	for (; count--; locks++) {
		if (!dfr_held_beneath(frame, locks))
			continue;
#ifdef STP_TIMING
		atomic_inc(locks->skipped);
#endif
		return true;
	}
	return false;
}

/*
 * As the stock loop, but bounded even under --suppress-time-limits.  The holder may
 * have been interrupted by code that needs what the waiter's probed code holds.
 */
static inline bool dfr_wait_for_locks(const struct stp_probe_lock *locks,
				      unsigned int count)
{
	unsigned int i, tries = 0;

	for (i = 0; i < count; i++) {
		while (!dfr_try_lock(&locks[i])) {
			if (++tries > MAXTRYLOCK) {
				stp_unlock_probe(locks, i);
				atomic_inc(skipped_count());
				return false;
			}
			udelay(TRYLOCKDELAY);
		}
	}
	return true;
}

static bool dfr_take_locks(const struct dfr_frame *frame,
			   const struct stp_probe_lock *locks,
			   unsigned int count)
{
#ifdef STAP_SUPPRESS_TIME_LIMITS_ENABLE
	if (frame)
		return dfr_wait_for_locks(locks, count);
#endif
	return stp_lock_probe(locks, count);
}

/*
 * The plan lets no body park a lock that we may need.  Were it wrong, the hit would
 * be lost, and the global left whole.
 */
static bool dfr_back_off(const struct stp_probe_lock *locks, unsigned int count)
{
	if (!atomic_read(&dfr_parked_bodies) ||
	    !dfr_are_parked(locks, count, NULL))
		return false;
	stp_unlock_probe(locks, count);
	atomic_inc(skipped_count());
	return true;
}

static noinline unsigned int dfr_lock_slow(struct context *c,
					   const struct stp_probe_lock *locks,
					   unsigned int count)
{
	const struct dfr_cpu *cpu = this_cpu_read(dfr_this_cpu);
	const struct dfr_frame *frame = c->dfr_half ?: cpu ? cpu->frame : NULL;

	WRITE_ONCE(c->dfr_lock_count, 0);
	if (frame && dfr_wait_is_hopeless(frame, locks, count)) {
		if (c->dfr_half)
			c->dfr_half->state = DFR_LOCKED_OUT;
		else /* an ordinary probe: count it as a time-out would */
			atomic_inc(skipped_count());
		return 0;
	}
	dfr_note_locks(c, locks, count);
	if (likely(dfr_take_locks(frame, locks, count)) &&
	    !dfr_back_off(locks, count))
		return 1;
	WRITE_ONCE(c->dfr_lock_count, 0);
	if (!c->dfr_half)
		return 0;
	c->dfr_half->state = DFR_LOCKED_OUT;
	/* It is in our accounts, and must not end the session by MAXSKIPPED. */
	atomic_dec(skipped_count());
	return 0;
}

/* A lone lock that is free needs no thought. */
static __always_inline unsigned int dfr_lock(struct context *c,
					     const struct stp_probe_lock *locks,
					     unsigned int count)
{
	if (count == 1) {
		dfr_note_locks(c, locks, count);
		if (likely(dfr_try_lock(locks))) {
			if (likely(!atomic_read(&dfr_parked_bodies)))
				return 1;
			stp_unlock_probe(locks, count);
		}
	}
	return dfr_lock_slow(c, locks, count);
}

static __always_inline void dfr_unlock(struct context *c,
				       const struct stp_probe_lock *locks,
				       unsigned int count)
{
	if (!count)
		return;
	stp_unlock_probe(locks, count);
	barrier();
	WRITE_ONCE(c->dfr_lock_count, 0);
}

#endif
