// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Bodies and end probes can run only on a CPU that was online at the start, and
 * a paused body cannot be unwound.  So the last such CPU has to stay.
 */
#ifndef DFR_SESSION_HOTPLUG_C
#define DFR_SESSION_HOTPLUG_C

#include <linux/cpu.h>

#include "deferred/replay/home.c"

static int dfr_hotplug_state;

#ifdef CONFIG_HOTPLUG_CPU
static int dfr_cpu_may_leave(unsigned int leaving)
{
	unsigned int cpu;

	/* A suspend brings them all back, and a shutdown must not fail. */
	if (cpuhp_tasks_frozen || system_state != SYSTEM_RUNNING)
		return 0;
	for_each_online_cpu(cpu)
		if (cpu != leaving && dfr_can_host(cpu))
			return 0;
	return -EBUSY;
}
#else
#define dfr_cpu_may_leave NULL
#endif

/* Without a free state there is only the guard to lose, so the session goes on. */
static void dfr_hotplug_watch(void)
{
	dfr_hotplug_state = cpuhp_setup_state_nocalls(CPUHP_AP_ONLINE_DYN,
						      "stap/deferred:online",
						      NULL, dfr_cpu_may_leave);
}

static void dfr_hotplug_unwatch(void)
{
	if (dfr_hotplug_state > 0)
		cpuhp_remove_state_nocalls(dfr_hotplug_state);
	dfr_hotplug_state = 0;
}

#endif
