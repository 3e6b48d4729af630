// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Waking the worker.  A hit may be inside the scheduler,
 * so it only leaves a call, which poll.c finds within a jiffy.  When that is not
 * soon enough it raises an irq_work, and that wakes the thread.
 *
 *   hit                           worker
 *
 *   publish the record            attention = WATCHING or ASLEEP
 *   smp_mb()               (E)    full barrier, from the atomic   (F)
 *   read attention                read the heads
 *
 * E pairs with F: without them each side could miss the other's store, and the
 * record would wait for the next hit.
 */
#ifndef DFR_QUEUE_WAKE_C
#define DFR_QUEUE_WAKE_C

#include <linux/irq_work.h>
#include <linux/sched/rt.h>

#include "deferred/base/cpu.h"
#include "deferred/base/frame.h"
#include "deferred/base/phase.h"
#include "deferred/base/settings.c"
#include "deferred/stap/compat/pace.h"
#include "workers.h"

/* What the worker wants from the next hit on a CPU. */
enum dfr_attention {
	DFR_NOTICED,  /* nothing: it knows that hits are coming */
	DFR_WATCHING, /* it will look again soon; just say that there was one */
	DFR_DOZING,   /* wake it, unless the hit is the reader's */
	DFR_ASLEEP,   /* wake it */
};

/* How long hits by the reader wait when nothing else happens. */
#define DFR_DOZE HZ

/* In a frame, and not in NMI. */
static void dfr_rouse(struct dfr_worker *worker)
{
	/* Releases the reason to the xchg() in dfr_thread(). */
	smp_store_release(&worker->woken, 1);
	wake_up_process(worker->task);
}

/* Any context but NMI. */
static void dfr_schedule(struct dfr_worker *worker)
{
	struct dfr_frame *frame = dfr_own_begin();

	dfr_rouse(worker);
	dfr_own_end(frame);
}

/* Any context.  A long wait must not put off a sooner run. */
static inline void dfr_doze(struct dfr_worker *worker)
{
	cmpxchg(&worker->due, 0, (jiffies + DFR_DOZE) ?: 1);
}

/* The worker itself asks for another run.  The poll timer is gone at exit. */
static void dfr_run_again(struct dfr_worker *worker, unsigned long delay)
{
	if (!delay)
		WRITE_ONCE(worker->woken, 1);
	else if (delay < DFR_PACE || READ_ONCE(dfr_draining))
		worker->nap = delay;
	else
		WRITE_ONCE(worker->due, (jiffies + delay) ?: 1);
}

/*
 * Any context but a hit's.  A handler may have changed a probe's condition; the
 * stock entry code does the same after each.
 */
static void dfr_refresh_conditions(void)
{
	if (atomic_read(&need_module_refresh) &&
	    atomic_read(session_state()) == STAP_SESSION_RUNNING &&
	    atomic_cmpxchg(&need_module_refresh, 1, 0))
		schedule_work(&module_refresher_work);
}

static void dfr_wake_now(struct irq_work *work)
{
	struct dfr_cpu *cpu = container_of(work, struct dfr_cpu, wake);
	struct dfr_frame *frame = dfr_own_begin();
	struct dfr_worker *worker = cpu->worker;
	bool crowded = cpu->lanes[DFR_LANE_MAIN].crowded ||
		       cpu->lanes[DFR_LANE_NESTED].crowded;

	/* It cannot raise its own weight while it waits for its turn. */
	if (crowded && !dfr_recorder && DEFERRED_NICE >= 0)
		set_user_nice(worker->task,
			      MIN_NICE + READ_ONCE(worker->weight.forgone));
	if (crowded)
		assign_bit(cpu->number, cpumask_bits(&dfr_cpus_without_help),
			   rt_prio(current->prio));
	dfr_rouse(worker);
	if (crowded && READ_ONCE(dfr_rescue_sleeps)) {
		WRITE_ONCE(dfr_rescue_sleeps, false);
		queue_work(dfr_rescue_queue, &dfr_rescue_work);
	}
	dfr_own_end(frame);
}

/*
 * Preemption is off.  An irq_work raised on a CPU's way down may never run, and
 * the unload would wait for it.  Such a record waits for the next hit instead.
 */
static inline bool dfr_can_wake(void)
{
	return cpu_online(raw_smp_processor_id());
}

/* An interrupt that happens to land on stapio is not its doing. */
static inline bool dfr_in_reader(void)
{
	return current->tgid == READ_ONCE(_stp_pid) && current->tgid &&
	       !dfr_interrupt_depth(preempt_count());
}

static __always_inline void dfr_leave_call(struct dfr_cpu *cpu)
{
	if (xchg(&cpu->attention, DFR_NOTICED) >= DFR_DOZING)
		WRITE_ONCE(cpu->worker->called, 1);
}

/*
 * The reader's hits must not wake the worker at once: it would print, the reader
 * would read, and so on for ever.
 */
static noinline notrace void dfr_attend_slow(struct dfr_cpu *cpu)
{
	if (!dfr_in_reader())
		dfr_leave_call(cpu);
	else if (cmpxchg(&cpu->attention, DFR_ASLEEP, DFR_DOZING) == DFR_ASLEEP)
		dfr_doze(cpu->worker);
}

/* Any context, after publishing a record on this CPU. */
static __always_inline void dfr_attend(struct dfr_cpu *cpu)
{
	smp_mb(); /* E */
	if (likely(data_race(cpu->attention) == DFR_NOTICED))
		return;
	if (unlikely(current->tgid == READ_ONCE(_stp_pid)))
		dfr_attend_slow(cpu);
	else
		dfr_leave_call(cpu);
}

/*
 * Any context.  Makes the worker run even if only the reader has been active.
 */
static void dfr_wake(struct dfr_cpu *cpu)
{
	if (!dfr_can_wake())
		return;
	WRITE_ONCE(cpu->attention, DFR_NOTICED);
	irq_work_queue(&cpu->wake);
}

/*
 * Worker.  Moves its CPUs to a new state, and tells whether any of them had a
 * hit since the last call.
 */
static bool dfr_set_attention(struct dfr_worker *worker, int state)
{
	struct dfr_cpu *cpu;
	bool noticed = false;
	int i;

	dfr_for_each_cpu(cpu, i)
		if (cpu->worker == worker)
			noticed |= xchg(&cpu->attention, state) ==
				   DFR_NOTICED; /* F */
	return noticed;
}

#endif
