// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Where bodies only add to statistics, their order shows nowhere.  A worker that
 * has fallen behind then offers each CPU's ring to its helpers, takes a share
 * itself, and waits until all are back.
 *
 * A tick or a loss handler may read the statistics.  So the shares end at the first
 * that is due, and the worker runs that alone.  They hold only records that the merge
 * found safe, so any tick that ended before one of them began has been seen.
 */
#ifndef DFR_REPLAY_HELPERS_C
#define DFR_REPLAY_HELPERS_C

#include "deferred/base/cpu.h"
#include "deferred/base/manifest.h"
#include "deferred/queue/wake.c"
#include "deferred/queue/workers.h"
#include "deferred/ring/merge.h"
#include "body.c"
#include "gaps.c"
#include "hold.c"

/* The worker's to write while no share is out. */
static struct {
	u64 until;
	unsigned long deadline; /* jiffies */
	atomic_t out;
	bool cut_short; /* some share did not get as far as until */
} dfr_shares;

static void dfr_run_share(struct dfr_worker *worker, struct dfr_cpu *cpu)
{
	struct dfr_ring *ring = &cpu->lanes[DFR_LANE_MAIN];
	struct dfr_record record;

	while (ring->tail != cpu->share_end) {
		dfr_ring_peek(ring, dfr_tags, &record);
		if (record.stamp > dfr_shares.until)
			return;
		if (dfr_must_stop(worker, dfr_shares.deadline) ||
		    dfr_bodies_stopped() || READ_ONCE(dfr_abandoned) ||
		    !dfr_output_ready(worker)) {
			WRITE_ONCE(dfr_shares.cut_short, true);
			return;
		}
		dfr_run_record(worker, cpu, &record);
		dfr_release_record(worker, &record);
		dfr_ring_consume(ring, &record);
	}
}

/* Held.  This CPU's own ring comes first, as it is in the cache. */
static void dfr_take_shares(struct dfr_worker *worker)
{
	unsigned int i, first = raw_smp_processor_id();

	WRITE_ONCE(worker->sharing, true);
	for (i = 0; i < nr_cpu_ids; i++) {
		struct dfr_cpu *cpu = dfr_cpus[(first + i) % nr_cpu_ids];

		/* Acquires the ring's tail and the terms from dfr_offer(). */
		if (!cpu || !READ_ONCE(cpu->offered) || !xchg(&cpu->offered, 0))
			continue;
		dfr_run_share(worker, cpu);
		/* Releases them again. */
		if (atomic_dec_and_test(&dfr_shares.out) &&
		    worker != dfr_workers)
			wake_up_process(dfr_workers->task);
		if (worker != dfr_workers && need_resched())
			break;
	}
	WRITE_ONCE(worker->sharing, false);
}

static void dfr_help(struct dfr_worker *helper)
{
	if (!dfr_hold(helper))
		return;
	dfr_take_shares(helper);
	dfr_output_end(helper);
	dfr_watchdog_stop(&helper->watchdog);
	dfr_let_go(helper);
}

static inline bool dfr_is_main(const struct dfr_source *source)
{
	return source->ring ==
	       &((struct dfr_cpu *)source->owner)->lanes[DFR_LANE_MAIN];
}

/* A round has begun.  Waking a helper is worth it for a sixteenth of a ring. */
static unsigned int dfr_count_backlogs(const struct dfr_merge *merge)
{
	unsigned int i, count = 0;

	for (i = 0; i < merge->heap_count; i++)
		count += dfr_is_main(merge->heap[i]) &&
			 merge->heap[i]->safe - merge->heap[i]->ring->tail >
				 dfr_ring_size / 16;
	return count;
}

static void dfr_offer(struct dfr_worker *worker, unsigned long deadline)
{
	const struct dfr_merge *merge = &worker->merge;
	unsigned int i, count = 0;

	dfr_shares.until = dfr_announce_gaps(worker, 0);
	dfr_shares.deadline = deadline;
	dfr_shares.cut_short = false;
	for (i = 0; i < merge->heap_count; i++) {
		if (dfr_is_main(merge->heap[i]))
			count++;
		else
			dfr_shares.until = min(dfr_shares.until,
					       merge->heap[i]->record.stamp);
	}
	atomic_set(&dfr_shares.out, count);
	for (i = 0; i < merge->heap_count; i++) {
		struct dfr_cpu *cpu = merge->heap[i]->owner;

		if (!dfr_is_main(merge->heap[i]))
			continue;
		cpu->share_end = merge->heap[i]->safe;
		smp_store_release(&cpu->offered, 1);
	}
}

static void dfr_await_shares(struct dfr_worker *worker)
{
	dfr_let_go(worker);
	for (;;) {
		set_current_state(TASK_IDLE);
		if (!atomic_read_acquire(&dfr_shares.out))
			break;
		schedule();
	}
	__set_current_state(TASK_RUNNING);
	dfr_hold_again(worker);
}

/*
 * The worker, held.  False if it should go on alone.  Otherwise sets *until to the
 * stamp up to which it is to finish alone, or to zero.
 */
static bool dfr_share_out(struct dfr_worker *worker, unsigned long deadline,
			  u64 *until)
{
	unsigned int i, backlogs;

	if (!DFR_BODIES_COMMUTE || dfr_thread_count == dfr_worker_count ||
	    dfr_bodies_stopped() || READ_ONCE(dfr_abandoned) ||
	    !dfr_output_ready(worker))
		return false;
	dfr_merge_begin(&worker->merge);
	backlogs = dfr_count_backlogs(&worker->merge);
	if (backlogs < 2)
		return false;
	dfr_offer(worker, deadline);
	for (i = 1; i < min(backlogs, dfr_thread_count); i++)
		dfr_rouse(&dfr_workers[i]);
	dfr_take_shares(worker);
	dfr_await_shares(worker);
	*until = dfr_shares.cut_short || dfr_shares.until == U64_MAX ?
			 0 :
			 dfr_shares.until + 1;
	return true;
}

#endif
