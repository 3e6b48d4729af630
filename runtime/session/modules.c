// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Keeps a module's symbols until the hits that may name them have run.  The
 * kernel tells of a module after its init function has returned and before that
 * text is freed, and again after its exit function and before the rest is.  Both
 * times, no later hit can come from the code in question.  Process context.
 */
#ifndef DFR_SESSION_MODULES_C
#define DFR_SESSION_MODULES_C

#include <linux/module.h>
#include <linux/notifier.h>

#include "deferred/base/clock.h"
#include "deferred/base/cpu.h"
#include "deferred/base/frame.h"
#include "deferred/base/phase.h"
#include "deferred/base/settings.c"
#include "deferred/queue/wake.c"
#include "deferred/queue/workers.h"
#include "deferred/record/departed.h"
#include "deferred/ring/ring.h"

/* Whether no record up to this stamp can still be queued. */
static bool dfr_bodies_done(u64 until)
{
	struct dfr_cpu *cpu;
	int i, lane;

	dfr_for_each_cpu(cpu, i) {
		for (lane = 0; lane < DFR_LANES; lane++) {
			struct dfr_ring *ring = &cpu->lanes[lane];

			if (dfr_ring_head(ring) !=
				    smp_load_acquire(&ring->tail) &&
			    READ_ONCE(ring->tail_stamp) <= until)
				return false;
		}
	}
	return true;
}

/* A worker may be dozing over the reader's own hits. */
static void dfr_wake_workers(void)
{
	struct dfr_frame *frame = dfr_own_begin();
	unsigned int i;

	/* Preemption is off, so dfr_session_close() waits for us. */
	for (i = 0; READ_ONCE(dfr_open) && i < dfr_worker_count; i++)
		dfr_wake(dfr_workers[i].merge.sources[0].owner);
	dfr_own_end(frame);
}

/* False if some hits so far are still queued. */
static bool dfr_await_bodies(void)
{
	static u64 overdue; /* the stamp for which a wait last ran out */
	unsigned long deadline =
		jiffies + msecs_to_jiffies(deferred_unload_timeout_ms);
	u64 now = dfr_clock(), before = READ_ONCE(overdue);

	/* The recorder runs no body unasked, and time-outs must not add up. */
	if (dfr_recorder || (before && !dfr_bodies_done(before)))
		return dfr_bodies_done(now);
	while (!dfr_bodies_done(now)) {
		if (time_after_eq(jiffies, deadline) ||
		    fatal_signal_pending(current)) {
			WRITE_ONCE(overdue, now);
			return false;
		}
		dfr_wake_workers();
		schedule_timeout_killable(1);
	}
	WRITE_ONCE(overdue, 0);
	return true;
}

/* Linux 6.4 replaced a module's two layouts with an array. */
static void dfr_note_module(const struct module *module, bool init_only)
{
	u64 now = dfr_clock();

#ifdef for_each_mod_mem_type
	for_each_mod_mem_type(type)
		if (!init_only || mod_mem_type_is_init(type))
			dfr_note_departed(module->name, module->mem[type].base,
					  module->mem[type].size, now);
#else
	dfr_note_departed(module->name, module->init_layout.base,
			  module->init_layout.size, now);
	if (!init_only)
		dfr_note_departed(module->name, module->core_layout.base,
				  module->core_layout.size, now);
#endif
}

static int dfr_on_module(struct notifier_block *block, unsigned long state,
			 void *module)
{
	if ((state == MODULE_STATE_LIVE || state == MODULE_STATE_GOING) &&
	    !dfr_await_bodies()) {
		dfr_note_module(module, state == MODULE_STATE_LIVE);
		/* Outlasts a body that has just found the module still there. */
		synchronize_rcu();
	}
	return NOTIFY_DONE;
}

static struct notifier_block dfr_module_notifier = {
	.notifier_call = dfr_on_module,
	/* The stock notifier, at 0, forgets the module's addresses. */
	.priority = 1,
};

static bool dfr_modules_watched;

static void dfr_modules_watch(void)
{
	dfr_modules_watched = !register_module_notifier(&dfr_module_notifier);
}

/* Waits for the calls that are under way. */
static void dfr_modules_unwatch(void)
{
	if (dfr_modules_watched)
		unregister_module_notifier(&dfr_module_notifier);
	dfr_modules_watched = false;
}

#endif
