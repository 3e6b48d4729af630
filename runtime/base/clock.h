/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The clock that orders records.  CLOCK_MONOTONIC's lock-free reader steps back
 * when NTP changes its slope; neither of the two clocks here has a slope.
 */
#ifndef DFR_BASE_CLOCK_H
#define DFR_BASE_CLOCK_H

#include <linux/math64.h>
#include <linux/sched/clock.h>
#include <linux/timekeeping.h>

#include "deferred/arch/arch.h"
#include "settings.c"

#define DFR_CLOCK_SHIFT 24

static bool dfr_clock_cycles __read_mostly;
static bool dfr_clock_was_trusted;
static u32 dfr_clock_mult;
static u64 dfr_clock_start, dfr_clock_start_ns;

/* Any context. */
static __always_inline u64 dfr_clock(void)
{
	if (likely(dfr_clock_cycles))
		return dfr_arch_cycles();
	return ktime_get_raw_fast_ns();
}

static inline u64 dfr_ticks_to_ns(u64 ticks)
{
	return mul_u64_u32_shr(ticks, dfr_clock_mult, DFR_CLOCK_SHIFT);
}

/* Near CLOCK_MONOTONIC_RAW: equal at the start, then the counter's own rate. */
static inline u64 dfr_stamp_to_ns(u64 stamp)
{
	if (stamp < dfr_clock_start)
		return dfr_clock_start_ns;
	return dfr_clock_start_ns + dfr_ticks_to_ns(stamp - dfr_clock_start);
}

static int dfr_clock_init(void)
{
	unsigned int khz = dfr_arch_cycles_khz();
	int choice;

	dfr_clock_was_trusted = khz && dfr_arch_cycles_trusted();
	if (!strcmp(deferred_clock, "auto"))
		choice = dfr_clock_was_trusted;
	else
		choice = dfr_choose("deferred_clock", deferred_clock, "raw",
				    "cycles");
	if (choice < 0)
		return choice;
	dfr_clock_cycles = choice;
	if (dfr_clock_cycles && !khz) {
		_stp_error(
			"this machine has no usable cycle counter; use --deferred-clock=raw");
		return -EINVAL;
	}
	if (dfr_clock_cycles && !dfr_clock_was_trusted && num_online_cpus() > 1)
		_stp_warn(
			"deferred: the kernel does not trust the cycle counters to agree, so order across CPUs may be wrong; use --deferred-clock=raw");
	dfr_clock_mult = 1U << DFR_CLOCK_SHIFT;
	if (dfr_clock_cycles)
		dfr_clock_mult =
			div_u64((u64)NSEC_PER_MSEC << DFR_CLOCK_SHIFT, khz);
	dfr_clock_start_ns = ktime_get_raw_fast_ns();
	dfr_clock_start = dfr_clock_cycles ? dfr_clock() : dfr_clock_start_ns;
	return 0;
}

/* Whether the kernel's watchdog gave up on our clock during the session. */
static inline bool dfr_clock_went_bad(void)
{
	return dfr_clock_cycles && dfr_clock_was_trusted &&
	       !dfr_arch_cycles_trusted();
}

#endif
