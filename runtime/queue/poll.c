// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Looks every DFR_PACE whether a hit has called a sleeping worker.  The stock
 * transport has a timer that ticks as often; ours is on the worker's CPU, so that
 * no real-time task elsewhere can hold it up.
 */
#ifndef DFR_QUEUE_POLL_C
#define DFR_QUEUE_POLL_C

#include <linux/timer.h>

#include "deferred/base/frame.h"
#include "deferred/base/phase.h"
#include "deferred/base/settings.c"
#include "deferred/stap/compat/pace.h"
#include "wake.c"
#include "workers.h"

/* SystemTap 5.3 and later know its newer name. */
#ifndef STP_TIMER_DELETE_SYNC
#define STP_TIMER_DELETE_SYNC del_timer_sync
#endif

static struct timer_list dfr_poll_timer;

static void dfr_poll_again(void)
{
	struct dfr_frame *frame = dfr_own_begin();
	int cpu = READ_ONCE(dfr_workers->home);

	/* Preemption is off: the CPU stays online, and dfr_session_close() waits. */
	if (READ_ONCE(dfr_open)) {
		dfr_poll_timer.expires = jiffies + DFR_PACE;
		add_timer_on(&dfr_poll_timer,
			     cpu_online(cpu) ? cpu : raw_smp_processor_id());
	}
	dfr_own_end(frame);
}

static void dfr_poll(struct timer_list *timer)
{
	unsigned int i;

	for (i = 0; i < dfr_worker_count; i++)
		if (READ_ONCE(dfr_workers[i].called) &&
		    xchg(&dfr_workers[i].called, 0))
			dfr_schedule(&dfr_workers[i], 0);
	dfr_refresh_conditions();
	dfr_poll_again();
}

/* Process context, once the session is open. */
static void dfr_poll_start(void)
{
	timer_setup(&dfr_poll_timer, dfr_poll, 0);
	dfr_poll_again();
}

/* Process context, a grace period after the session has closed. */
static void dfr_poll_stop(void)
{
	STP_TIMER_DELETE_SYNC(&dfr_poll_timer);
}

#endif
