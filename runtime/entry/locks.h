/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Taking the locks of a handler's globals.  Any context, with preemption off. */
#ifndef DFR_ENTRY_LOCKS_H
#define DFR_ENTRY_LOCKS_H

#include "deferred/base/cpu.h"
#include "deferred/base/frame.h"
#include "deferred/record/view.h"

/* There the stock locks are plain spin locks. */
#define DFR_READERS_EXCLUDE IS_ENABLED(CONFIG_PREEMPT_RT)

static bool dfr_holds(const struct context *holder,
		      const struct stp_probe_lock *wanted)
{
	unsigned int i;

	for (i = 0; i < holder->dfr_lock_count; i++)
		if (holder->dfr_locks[i].lock == wanted->lock &&
		    (DFR_READERS_EXCLUDE || holder->dfr_locks[i].write_p ||
		     wanted->write_p))
			return true;
	return false;
}

/* Whether the code that a handler in this frame interrupts holds the lock. */
static bool dfr_held_beneath(const struct dfr_frame *frame,
			     const struct stp_probe_lock *wanted)
{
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

static __always_inline bool dfr_try_lock(const struct stp_probe_lock *lock)
{
	return lock->write_p ? stp_write_trylock(lock->lock) :
			       stp_read_trylock(lock->lock);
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

/* An interrupt must see the list before the count, and both in time. */
static __always_inline void dfr_note_locks(struct context *c,
					   const struct stp_probe_lock *locks,
					   unsigned int count)
{
	c->dfr_locks = locks;
	barrier();
	WRITE_ONCE(c->dfr_lock_count, count);
	barrier();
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
	if (likely(dfr_take_locks(c->dfr_body ? NULL : frame, locks, count)))
		return 1;
	WRITE_ONCE(c->dfr_lock_count, 0);
	if (c->dfr_half)
		c->dfr_half->state = DFR_LOCKED_OUT;
	else if (c->dfr_body)
		c->dfr_body->locked_out = true;
	else
		return 0;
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
		if (likely(dfr_try_lock(locks)))
			return 1;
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
