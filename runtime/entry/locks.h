/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Taking the locks of a handler's globals.  Any context, with preemption off. */
#ifndef DFR_ENTRY_LOCKS_H
#define DFR_ENTRY_LOCKS_H

#include "deferred/base/cpu.h"
#include "deferred/base/frame.h"
#include "deferred/record/view.h"

static bool dfr_holds(const struct context *holder,
		      const struct stp_probe_lock *wanted)
{
	unsigned int i;

	for (i = 0; i < holder->dfr_lock_count; i++)
		if (holder->dfr_locks[i].lock == wanted->lock &&
		    (holder->dfr_locks[i].write_p || wanted->write_p))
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

static unsigned int dfr_lock(struct context *c,
			     const struct stp_probe_lock *locks,
			     unsigned int count)
{
	const struct dfr_cpu *cpu = this_cpu_read(dfr_this_cpu);

	if (cpu &&
	    dfr_wait_is_hopeless(c->dfr_half ?: cpu->frame, locks, count)) {
		if (c->dfr_half)
			c->dfr_half->state = DFR_LOCKED_OUT;
		else /* an ordinary probe: count it as a time-out would */
			atomic_inc(skipped_count());
		return 0;
	}
	c->dfr_locks = locks;
	/* An interrupt must see the list before the count, and both in time. */
	barrier();
	WRITE_ONCE(c->dfr_lock_count, count);
	barrier();
	if (likely(stp_lock_probe(locks, count)))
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
