// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Settings: a -D macro gives the default, and a module parameter overrides it.
 */
#ifndef DFR_BASE_SETTINGS_C
#define DFR_BASE_SETTINGS_C

#include <linux/sched/isolation.h>

#include "allowed.h"

#ifndef DEFERRED_BUFFER_KB
#ifdef DFR_USER_STACKS
#define DEFERRED_BUFFER_KB 8192
#else
#define DEFERRED_BUFFER_KB 1024
#endif
#endif
#ifndef DEFERRED_ORDER
#define DEFERRED_ORDER global
#endif
#ifndef DEFERRED_MODE
#define DEFERRED_MODE stream
#endif
#ifndef DEFERRED_CLOCK
#define DEFERRED_CLOCK auto
#endif
#ifndef DEFERRED_STATS
#define DEFERRED_STATS 0
#endif
#ifndef DEFERRED_ACCOUNTS
#define DEFERRED_ACCOUNTS 0
#endif
#ifndef DEFERRED_FTRACE
#define DEFERRED_FTRACE 1
#endif
#ifndef DEFERRED_BUDGET
#define DEFERRED_BUDGET 0
#endif
#ifndef DEFERRED_TIMEOUT_MS
#define DEFERRED_TIMEOUT_MS 0
#endif
#ifndef DEFERRED_HELPERS
#define DEFERRED_HELPERS 15
#endif
#ifndef DEFERRED_RESCUE
#define DEFERRED_RESCUE 1
#endif
#ifndef DEFERRED_NICE
#define DEFERRED_NICE 0
#endif
#ifndef DEFERRED_MAXACTION
#define DEFERRED_MAXACTION (10 * MAXACTION_INTERRUPTIBLE)
#endif
#ifndef DEFERRED_MAXTIME_MS
#define DEFERRED_MAXTIME_MS 4000
#endif
#ifndef DEFERRED_DRAIN_TIMEOUT_MS
#define DEFERRED_DRAIN_TIMEOUT_MS 15000
#endif
#ifndef DEFERRED_UNLOAD_TIMEOUT_MS
#define DEFERRED_UNLOAD_TIMEOUT_MS 5000
#endif
#ifndef DEFERRED_LATE_TIMEOUT_MS
#define DEFERRED_LATE_TIMEOUT_MS 100
#endif
#define DFR_LARGEST_RECORD 32000
#ifndef DEFERRED_MAXRECORD
#if defined(DFR_READS_IN_LOOPS) || defined(DFR_USER_STACKS)
#define DEFERRED_MAXRECORD DFR_LARGEST_RECORD
#else
#define DEFERRED_MAXRECORD 8192
#endif
#endif
#if DEFERRED_MAXRECORD < 1024 || DEFERRED_MAXRECORD > DFR_LARGEST_RECORD
#error "DEFERRED_MAXRECORD must be between 1024 and 32000"
#endif

#ifndef DEFERRED_USTACK_BYTES
#define DEFERRED_USTACK_BYTES (DEFERRED_MAXRECORD / 2)
#endif
#if DEFERRED_USTACK_BYTES < 256 || \
	DEFERRED_USTACK_BYTES > DEFERRED_MAXRECORD - 512
#error "DEFERRED_USTACK_BYTES must be between 256 and DEFERRED_MAXRECORD less 512"
#endif

/* Instances of a deferred return probe, unless the user has set the stock number. */
#ifdef KRETACTIVE
#define DFR_MAXACTIVE 0
#else
#define DFR_MAXACTIVE 2048
#endif

#define DFR_MIN_BUFFER_KB 16
#define DFR_MAX_BUFFER_KB (1024 * 1024)

/* By default the kernel complains of a CPU that is held for 16 to 21 seconds. */
#define DFR_MIN_MAXTIME_MS 10
#define DFR_MAX_MAXTIME_MS 10000

static unsigned int deferred_buffer_kb = DEFERRED_BUFFER_KB;
module_param(deferred_buffer_kb, uint, 0);
MODULE_PARM_DESC(deferred_buffer_kb, "ring size per CPU, in KB");

static char *deferred_cpus;
module_param(deferred_cpus, charp, 0);
MODULE_PARM_DESC(deferred_cpus, "CPUs where workers may run, such as 0,2-3");

/* An x, then hex digits: stap allows no commas in a macro's value. */
#ifdef DEFERRED_CPU_MASK
static char *deferred_cpu_mask = __stringify(DEFERRED_CPU_MASK);
#else
static char *deferred_cpu_mask = "";
#endif
module_param(deferred_cpu_mask, charp, 0);
MODULE_PARM_DESC(deferred_cpu_mask, "the same as a mask, such as x0d");

static char *deferred_order = __stringify(DEFERRED_ORDER);
module_param(deferred_order, charp, 0);
MODULE_PARM_DESC(deferred_order, "global or cpu");

static char *deferred_mode = __stringify(DEFERRED_MODE);
module_param(deferred_mode, charp, 0);
MODULE_PARM_DESC(deferred_mode, "stream or recorder");

/* The kernel defines auto as a macro. */
#pragma push_macro("auto")
#undef auto
static char *deferred_clock = __stringify(DEFERRED_CLOCK);
#pragma pop_macro("auto")
module_param(deferred_clock, charp, 0);
MODULE_PARM_DESC(deferred_clock, "auto, cycles or raw");

static bool deferred_stats = DEFERRED_STATS;
module_param(deferred_stats, bool, 0);
MODULE_PARM_DESC(deferred_stats, "print the accounts at exit");

static bool deferred_accounts = DEFERRED_ACCOUNTS;
module_param(deferred_accounts, bool, 0);
MODULE_PARM_DESC(deferred_accounts, "print the accounts at exit, for programs");

static bool deferred_ftrace = DEFERRED_FTRACE;
module_param(deferred_ftrace, bool, 0);
MODULE_PARM_DESC(deferred_ftrace, "0 enters every function by a kprobe");

static unsigned int deferred_budget = DEFERRED_BUDGET;
module_param(deferred_budget, uint, 0);
MODULE_PARM_DESC(deferred_budget, "percent of one CPU for halves and bodies");

static unsigned int deferred_timeout_ms = DEFERRED_TIMEOUT_MS;
module_param(deferred_timeout_ms, uint, 0);
MODULE_PARM_DESC(deferred_timeout_ms, "ends the session after this long");

static unsigned int deferred_helpers = DEFERRED_HELPERS;
module_param(deferred_helpers, uint, 0);
MODULE_PARM_DESC(deferred_helpers, "most further workers, if bodies commute");

static bool deferred_rescue = DEFERRED_RESCUE;
module_param(deferred_rescue, bool, 0);
MODULE_PARM_DESC(deferred_rescue, "0 leaves a starved worker on its CPU");

static unsigned int deferred_maxtime_ms = DEFERRED_MAXTIME_MS;
module_param(deferred_maxtime_ms, uint, 0);
MODULE_PARM_DESC(deferred_maxtime_ms, "how long one body may run");

static unsigned int deferred_drain_timeout_ms = DEFERRED_DRAIN_TIMEOUT_MS;
module_param(deferred_drain_timeout_ms, uint, 0);
MODULE_PARM_DESC(deferred_drain_timeout_ms,
		 "how long the exit waits for a reader that reads nothing");

static unsigned int deferred_unload_timeout_ms = DEFERRED_UNLOAD_TIMEOUT_MS;
module_param(deferred_unload_timeout_ms, uint, 0);
MODULE_PARM_DESC(
	deferred_unload_timeout_ms,
	"how long another module's load or unload waits for queued hits");

static u32 dfr_ring_size;
static bool dfr_per_cpu_order;
static bool dfr_recorder;

/* Gives 0 for the first word, 1 for the second, or an error. */
static int dfr_choose(const char *setting, const char *value, const char *first,
		      const char *second)
{
	if (!strcmp(value, first))
		return 0;
	if (!strcmp(value, second))
		return 1;
	_stp_error("%s is \"%s\"; use %s or %s", setting, value, first, second);
	return -EINVAL;
}

/* Unlike a list, it may have CPUs that this machine cannot have. */
static void dfr_masked_cpus(const char *mask)
{
	unsigned int digits = strlen(mask) - 1;
	unsigned int cpu;

	for (cpu = 0; cpu < nr_cpu_ids && cpu / 4 < digits; cpu++)
		if (hex_to_bin(mask[digits - cpu / 4]) & BIT(cpu % 4))
			cpumask_set_cpu(cpu, &dfr_allowed_cpus);
}

static void dfr_default_cpus(void)
{
	cpumask_and(&dfr_allowed_cpus, housekeeping_cpumask(HK_TYPE_DOMAIN),
		    housekeeping_cpumask(HK_TYPE_WQ));
	dfr_avoid_cpusets();
}

static int dfr_settings_cpus(void)
{
	if (!deferred_cpus && *deferred_cpu_mask) {
		dfr_masked_cpus(deferred_cpu_mask);
	} else if (!deferred_cpus) {
		dfr_default_cpus();
	} else if (cpulist_parse(deferred_cpus, &dfr_allowed_cpus)) {
		_stp_error(
			"deferred_cpus is \"%s\"; give a list of this machine's CPUs, such as 0,2-3",
			deferred_cpus);
		return -EINVAL;
	}
	if (cpumask_intersects(&dfr_allowed_cpus, cpu_online_mask))
		return 0;
	_stp_error("no CPU in --deferred-cpus is online; choose among %*pbl",
		   cpumask_pr_args(cpu_online_mask));
	return -EINVAL;
}

static int dfr_settings_buffer(void)
{
	unsigned long total_kb, free_kb;

	if (deferred_buffer_kb < DFR_MIN_BUFFER_KB ||
	    deferred_buffer_kb > DFR_MAX_BUFFER_KB) {
		_stp_error("--deferred-buffer is %u KB; give %d to %d",
			   deferred_buffer_kb, DFR_MIN_BUFFER_KB,
			   DFR_MAX_BUFFER_KB);
		return -EINVAL;
	}
	dfr_ring_size = roundup_pow_of_two(deferred_buffer_kb) * 1024;
	total_kb = (unsigned long)dfr_ring_size / 1024 * num_online_cpus();
	free_kb = si_mem_available() * (PAGE_SIZE / 1024);
	if (total_kb <= free_kb / 2)
		return 0;
	_stp_error(
		"the deferred buffer is too large: %u CPUs need %lu KB, over half of the %lu KB available; lower --deferred-buffer",
		num_online_cpus(), total_kb, free_kb);
	return -ENOMEM;
}

static int dfr_settings_maxtime(void)
{
	if (deferred_maxtime_ms >= DFR_MIN_MAXTIME_MS &&
	    deferred_maxtime_ms <= DFR_MAX_MAXTIME_MS)
		return 0;
	_stp_error(
		"DEFERRED_MAXTIME_MS is %u; give %d to %d, or lift the limit with --suppress-time-limits",
		deferred_maxtime_ms, DFR_MIN_MAXTIME_MS, DFR_MAX_MAXTIME_MS);
	return -EINVAL;
}

static int dfr_settings_read(void)
{
	int order =
		dfr_choose("deferred_order", deferred_order, "global", "cpu");
	int mode = dfr_choose("deferred_mode", deferred_mode, "stream",
			      "recorder");

	if (order < 0 || mode < 0)
		return -EINVAL;
	if (deferred_budget > 100) {
		_stp_error(
			"--deferred-budget is %u; give a percentage of one CPU, from 1 to 100",
			deferred_budget);
		return -EINVAL;
	}
	dfr_per_cpu_order = order;
	dfr_recorder = mode;
#ifdef DFR_NEEDS_STREAM
	if (dfr_recorder) {
		_stp_error(
			"this module has %s, which the recorder cannot serve; build it with --deferred-mode=recorder",
			DFR_NEEDS_STREAM);
		return -EINVAL;
	}
#endif
	return dfr_settings_maxtime()	   ?:
		       dfr_settings_cpus() ?:
					     dfr_settings_buffer();
}

#endif
