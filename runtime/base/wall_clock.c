// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The wall time, as ktime_get_real_fast_ns() gives it.  That function reaches the
 * cycle counter through a pointer, and takes as long as the rest of a half.  The
 * kernel tells modules of each change to its clock, so we do the same sum in line,
 * from a copy of the same terms.
 */
#ifndef DFR_BASE_WALL_CLOCK_C
#define DFR_BASE_WALL_CLOCK_C

#include "deferred/arch/arch.h"
#include "clock.h"
#include "manifest.h"

#if DFR_ARCH_CYCLES && defined(STAPCONF_KTIME_GET_REAL_FAST_NS)
#define DFR_OWN_WALL_CLOCK

#include <linux/pvclock_gtod.h>
#include <linux/timekeeper_internal.h>

/* The time is ns + (elapsed cycles * mult + fraction) / 2^32. */
static struct dfr_wall_terms {
	unsigned int version; /* odd while the rest is of no use */
	u64 cycles, mult, fraction, ns;
} dfr_wall ____cacheline_aligned = { .version = 1 };

/* With a counter of 100 MHz or more, the sum cannot overflow within this. */
#define DFR_MOST_ELAPSED (1 << 28)

/* Under the kernel's lock on its clock, at each tick. */
static notrace int dfr_on_clock_change(struct notifier_block *block,
				       unsigned long was_set, void *data)
{
	const struct timekeeper *keeper = data;
	const struct tk_read_base *terms = &keeper->tkr_mono;

	WRITE_ONCE(dfr_wall.version, dfr_wall.version | 1);
	/* The first is false from a suspend on, when the kernel's clock stands still. */
	if (!READ_ONCE(dfr_clock_cycles) ||
	    !dfr_arch_is_cycle_counter(terms->clock) || terms->shift > 32 ||
	    terms->mult > 10ULL << terms->shift)
		return NOTIFY_DONE;
	smp_wmb(); /* or a reader could mix old terms with new */
	dfr_wall.cycles = terms->cycle_last;
	dfr_wall.mult = (u64)terms->mult << (32 - terms->shift);
	dfr_wall.fraction = terms->xtime_nsec << (32 - terms->shift);
	dfr_wall.ns = terms->base + keeper->offs_real;
	smp_store_release(&dfr_wall.version, dfr_wall.version + 1);
	return NOTIFY_DONE;
}

static struct notifier_block dfr_clock_notifier = {
	.notifier_call = dfr_on_clock_change,
};

/* The attribute leaves the compiler what it knows of the caller's memory. */
static noinline __pure notrace s64 dfr_kernel_wall_ns(void)
{
	return ktime_get_real_fast_ns();
}

/*
 * Any context.  It never waits: in any doubt the kernel answers.  x86 keeps loads in
 * order by itself.  The empty statements hold the compiler to it, where a barrier would
 * make it forget the caller's memory too.
 */
static __always_inline s64 dfr_wall_ns(void)
{
	unsigned int version = READ_ONCE(dfr_wall.version);
	const struct dfr_wall_terms *terms = &dfr_wall;
	u64 elapsed, ns;

	if (unlikely(version & 1))
		return dfr_kernel_wall_ns();
	asm volatile("" : "+r"(terms));
	elapsed = dfr_arch_cycles() - terms->cycles;
	ns = terms->ns + ((elapsed * terms->mult + terms->fraction) >> 32);
	asm volatile("" : "+r"(terms) : "r"(ns));
	/* So it is, too, if this CPU's counter is behind. */
	if (unlikely(elapsed > DFR_MOST_ELAPSED || terms->version != version))
		return dfr_kernel_wall_ns();
	return ns;
}

static void dfr_wall_clock_watch(void)
{
	if (dfr_manifest.reads_wall_clock)
		pvclock_gtod_register_notifier(&dfr_clock_notifier);
}

static void dfr_wall_clock_unwatch(void)
{
	if (dfr_manifest.reads_wall_clock)
		pvclock_gtod_unregister_notifier(&dfr_clock_notifier);
	WRITE_ONCE(dfr_wall.version, dfr_wall.version | 1);
}
#else
#define dfr_wall_clock_watch() ((void)0)
#define dfr_wall_clock_unwatch() ((void)0)
#endif

#endif
