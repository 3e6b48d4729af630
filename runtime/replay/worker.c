// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The work item.  It stays on one CPU, because stapio puts the output of
 * several CPUs in order only as long as none of them stalls.  It does a slice
 * of work and queues itself again, so it never sleeps on the reader.
 */
#ifndef DFR_REPLAY_WORKER_C
#define DFR_REPLAY_WORKER_C

#include "deferred/base/clock.h"
#include "deferred/base/cpu.h"
#include "deferred/base/phase.h"
#include "deferred/base/point.h"
#include "deferred/base/settings.c"
#include "deferred/loss/accounts.h"
#include "deferred/queue/progress.h"
#include "deferred/queue/recorder.c"
#include "deferred/queue/wake.c"
#include "deferred/queue/workers.h"
#include "deferred/ring/merge.h"
#include "deferred/sink/output.c"
#include "deferred/sink/reader.c"
#include "deferred/stap/compat/pace.h"
#include "deferred/stap/compat/relay.h"
#include "body.c"
#include "direct.c"
#include "gaps.c"
#include "watchdog.c"

#define DFR_SLICE DIV_ROUND_UP(HZ, 100)
#define DFR_MISS_INTERVAL (HZ / 10)

enum dfr_outcome {
	DFR_CAUGHT_UP,
	DFR_MORE,
	DFR_BLOCKED, /* by a full relay */
};

static bool dfr_can_host(int cpu)
{
	return cpu_active(cpu) && dfr_cpus[cpu] && dfr_cpus[cpu]->frames &&
	       dfr_relay_buffer(cpu) && dfr_log(cpu)->buf;
}

/*
 * The first allowed CPU from wanted on; failing that any that will do, or -1.
 */
static int dfr_choose_home(int wanted)
{
	int fallback = -1;
	unsigned int i;

	for (i = 0; i < nr_cpu_ids; i++) {
		int cpu = (wanted + i) % nr_cpu_ids;

		if (!dfr_can_host(cpu))
			continue;
		if (cpumask_test_cpu(cpu, &dfr_allowed_cpus))
			return cpu;
		if (fallback < 0)
			fallback = cpu;
	}
	return fallback;
}

/* At exit, gives up when the user does, or the reader has long read nothing. */
static void dfr_mind_reader(struct dfr_worker *worker, bool blocked)
{
	size_t consumed = 0;

	/* This also wakes the reader of a CPU that is offline. */
	if (blocked)
		dfr_output_unread(&consumed);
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

/* With no bodies owed before them, the remaining gaps have their turn. */
static enum dfr_outcome dfr_caught_up(struct dfr_worker *worker, u64 until)
{
	if (!dfr_tells_losses || READ_ONCE(dfr_abandoned))
		return DFR_CAUGHT_UP;
	if (until == U64_MAX) {
		if (!READ_ONCE(dfr_draining))
			until = dfr_clock();
		if (dfr_merge_pending(&worker->merge))
			return DFR_CAUGHT_UP;
	}
	if (!dfr_output_ready(worker))
		return DFR_BLOCKED;
	dfr_announce_gaps(worker, until);
	return DFR_CAUGHT_UP;
}

/* One round of the merge, up to a stamp.  Pinned. */
static enum dfr_outcome dfr_round(struct dfr_worker *worker, u64 until)
{
	unsigned long deadline = jiffies + DFR_SLICE;
	struct dfr_source *source;
	u64 next_gap = 0; /* zero while it is not known */

	dfr_merge_begin(&worker->merge);
	while ((source = dfr_merge_peek(&worker->merge))) {
		const struct dfr_record *record = &source->record;
		const struct dfr_point *point = dfr_record_point(record);

		if (record->stamp > until)
			return dfr_caught_up(worker, until);
		if (time_after(jiffies, deadline))
			return DFR_MORE;
		if (unlikely(dfr_bodies_stopped())) {
			dfr_count_unrun(source->owner, point, DFR_BACKLOG);
		} else if (unlikely(READ_ONCE(dfr_abandoned))) {
			dfr_count_unrun(source->owner, point, DFR_ABANDONED);
		} else if (DFR_BINARY &&
			   dfr_pass_on(worker, source, min(until, next_gap))) {
			continue;
		} else if (unlikely(!dfr_output_ready(worker))) {
			return DFR_BLOCKED;
		} else if (unlikely(record->stamp > next_gap)) {
			/* A handler may exit, so look at this record anew. */
			next_gap = dfr_announce_gaps(worker, record->stamp);
			continue;
		} else if (!dfr_run_record(worker, source->owner, record)) {
			next_gap = 0;
		}
		if (unlikely(record->size > worker->largest_payload))
			worker->largest_payload = record->size;
		dfr_release_record(record);
		dfr_merge_consume(&worker->merge);
	}
	return worker->merge.heap_count ? DFR_MORE :
					  dfr_caught_up(worker, until);
}

static enum dfr_outcome dfr_slice(struct dfr_worker *worker, u64 until)
{
	static unsigned long misses_collected;
	enum dfr_outcome outcome = DFR_BLOCKED;

	/* The start may yet fail, and then frees the globals without a drain. */
	if (atomic_read(session_state()) == STAP_SESSION_STARTING)
		return outcome;
	if (worker == dfr_workers && dfr_collect_kprobe_misses &&
	    !READ_ONCE(dfr_draining) &&
	    jiffies - misses_collected > DFR_MISS_INTERVAL) {
		misses_collected = jiffies;
		dfr_collect_kprobe_misses();
	}
	/*
	 * Output waits in a per-CPU buffer, so hold off hotplug until it is
	 * out.
	 */
	migrate_disable();
	if (worker->home != worker->first_home || !dfr_can_host(worker->home)) {
		int home = dfr_choose_home(worker->first_home);

		if (home >= 0)
			WRITE_ONCE(worker->home, home);
	}
	if (dfr_can_host(raw_smp_processor_id()) && dfr_output_begin(worker)) {
		outcome = dfr_round(worker, until);
		dfr_output_end(worker);
		if (outcome == DFR_CAUGHT_UP && dfr_output_due(worker))
			outcome = DFR_BLOCKED;
	} else if (READ_ONCE(dfr_abandoned)) {
		outcome = dfr_round(worker, until);
	}
	dfr_watchdog_stop(&worker->watchdog);
	migrate_enable();
	dfr_refresh_conditions();
	/* The body that was to end the session may have been lost. */
	if (READ_ONCE(dfr_stopping) && dfr_bodies_done(U64_MAX))
		_stp_exit();
	dfr_mind_reader(worker, outcome == DFR_BLOCKED);
	worker->last_round = jiffies;
	worker->unfinished = outcome != DFR_CAUGHT_UP;
	return outcome;
}

/*
 * While hits keep coming the worker looks at its own pace, so no hit pays for a
 * wake-up and many bodies share one relay message.  A look that finds none puts
 * it to sleep.
 */
static void dfr_stream(struct dfr_worker *worker)
{
	bool noticed = dfr_set_attention(worker, DFR_WATCHING);

	if (noticed || worker->unfinished || dfr_output_due(worker) ||
	    (time_after_eq(jiffies, worker->last_round + DFR_DOZE) &&
	     dfr_merge_pending(&worker->merge))) {
		enum dfr_outcome outcome = dfr_slice(worker, U64_MAX);

		dfr_schedule(worker, outcome == DFR_CAUGHT_UP ?
					     DFR_PACE :
					     outcome == DFR_BLOCKED);
	} else if (dfr_set_attention(worker, DFR_ASLEEP)) {
		worker->unfinished = true;
		dfr_schedule(worker, 0);
	} else if (dfr_output_waiting(worker)) {
		dfr_schedule(worker, max(dfr_output_slack(worker), 2L));
	} else if (dfr_merge_pending(&worker->merge)) {
		dfr_schedule(worker, DFR_DOZE);
	}
}

static void dfr_record_and_dump(struct dfr_worker *worker)
{
	u64 until = atomic64_read(&worker->dump_until);
	enum dfr_outcome outcome;

	if (!until)
		return;
	if (!worker->unfinished) {
		/* Our own run may be what sets off the script's trigger. */
		if (worker->last_round == jiffies) {
			dfr_schedule(worker, 1);
			return;
		}
		dfr_dump_begin();
	}
	outcome = dfr_slice(worker, until);
	if (outcome != DFR_CAUGHT_UP || !dfr_dump_end(worker, until))
		dfr_schedule(worker, outcome != DFR_MORE);
}

/* No hit can come any more. */
static void dfr_drain(struct dfr_worker *worker)
{
	enum dfr_outcome outcome;

	if (completion_done(&worker->drained))
		return;
	outcome = dfr_slice(worker, U64_MAX);
	if (outcome == DFR_CAUGHT_UP)
		complete_all(&worker->drained);
	else
		dfr_schedule(worker, outcome == DFR_BLOCKED);
}

static void dfr_work(struct work_struct *work)
{
	struct dfr_worker *worker =
		container_of(to_delayed_work(work), struct dfr_worker, work);

	worker->runs++;
	/* Pairs with the release in dfr_session_drain(), after the last hit. */
	if (smp_load_acquire(&dfr_draining))
		dfr_drain(worker);
	else if (dfr_recorder)
		dfr_record_and_dump(worker);
	else
		dfr_stream(worker);
}

#endif
