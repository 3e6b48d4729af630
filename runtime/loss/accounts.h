/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Counting what becomes of each hit.  Any context, from any CPU. */
#ifndef DFR_LOSS_ACCOUNTS_H
#define DFR_LOSS_ACCOUNTS_H

#include <asm/local.h>

#include "deferred/base/clock.h"
#include "deferred/base/cpu.h"
#include "deferred/base/phase.h"
#include "deferred/base/point.h"

enum dfr_cause {
	DFR_RING_FULL,
	DFR_NESTING,
	DFR_LOCK_TIMEOUT,
	DFR_KPROBE_MISS,
	DFR_KRETPROBE_MISS,
	DFR_RELAY_FULL,
	DFR_NO_RING,
	DFR_LOW_STACK,
	DFR_REENTRANCY,
	DFR_TOO_LARGE,
	DFR_OVER_BUDGET,
	DFR_UNPAIRED,
	DFR_TAIL_CALL,
	DFR_NO_ENTRY,
	DFR_CAUSES
};

/* Why a hit that was not lost has no body run for it. */
enum dfr_unrun {
	DFR_BACKLOG,
	DFR_ABANDONED,
	DFR_OVERWRITTEN,
	DFR_COALESCED,
	DFR_UNRUN_KINDS
};

/* The fate of one point's hits on one CPU. */
struct dfr_account {
	local_t filtered;
	local_t own;
	atomic_t owed; /* see replay/owed_ticks.c */
	atomic_long_t unrun[DFR_UNRUN_KINDS];
	atomic_long_t lost[DFR_CAUSES];
	u64 gap_first, gap_last; /* stamps; gap_first is zero between gaps */
	/* The worker's, on lines that hits do not write. */
	unsigned long run ____cacheline_aligned;
	u64 body_cycles; /* under stap -t */
	unsigned long reported[DFR_CAUSES];
};

/* Losses of one point, CPU and cause that are told together. */
struct dfr_gap {
	const char *point;
	enum dfr_cause cause;
	long count;
	u64 first, last;
};

static const struct {
	const char *name;
	const char *remedy;
} dfr_causes[DFR_CAUSES] = {
	[DFR_RING_FULL] = { "ring-full",
			    "raise --deferred-buffer, filter at the top of the handler, or give the worker an idle CPU with --deferred-cpus" },
	[DFR_NESTING] = { "nesting",
			  "hits interrupted each other too deeply; probe less of the interrupt and NMI code" },
	[DFR_LOCK_TIMEOUT] = { "lock-timeout",
			       "a global stayed locked; defer the probes that share it, or raise -DMAXTRYLOCK" },
	[DFR_KPROBE_MISS] = { "kprobe-miss",
			      "the kernel runs one kprobe at a time on a CPU; use a tracepoint, or probe fewer functions" },
	[DFR_KRETPROBE_MISS] = { "kretprobe-miss",
				 "too many calls were under way at once; raise .maxactive(N) or -DKRETACTIVE" },
	[DFR_RELAY_FULL] = { "relay-full",
			     "one body printed over half of the relay buffer; raise -s" },
	[DFR_NO_RING] = { "no-ring",
			  "an inline probe cannot run on a CPU that came online after the start; add .deferred to it" },
	[DFR_LOW_STACK] = { "low-stack",
			    "the kernel stack was nearly full; probe a shallower function" },
	[DFR_REENTRANCY] = { "reentrancy",
			     "an inline probe fired during another handler; add .deferred to it" },
	[DFR_TOO_LARGE] = { "too-large",
			    "the deferred record is too large; read less in loops, or raise -DDEFERRED_MAXRECORD" },
	[DFR_OVER_BUDGET] = { "budget",
			      "tracing had used its share of a CPU; raise --deferred-budget, or probe something rarer" },
	[DFR_UNPAIRED] = { "unpaired",
			   "these returns might have been taken for those of other calls, whose hits were lost; cure the other causes" },
	[DFR_TAIL_CALL] = { "tail-call",
			    "a function ended by jumping to another, and its return could not be watched for; probe that other, or build with -fno-optimize-sibling-calls" },
	[DFR_NO_ENTRY] = { "no-entry",
			   "a call's values from @entry() were not kept, as it came through fork() or too many were under way; raise -DMAXMAPENTRIES, or do without them" },
};

/* User stacks that went on beyond their copy; addresses with no mapping kept. */
static atomic_long_t dfr_cut_stacks, dfr_unmapped_addresses;
/* The most bytes that a lost record needed, and that one body printed. */
static u32 dfr_record_wanted;
static unsigned long dfr_output_wanted;
/* Lines of output, or packets, that gave way to newer ones; see sink/unread.c. */
static atomic_long_t dfr_overwritten;
/* For the remedies: bodies had to wait for stapio; locks held by interrupted code. */
static bool dfr_reader_was_slow;
static atomic_long_t dfr_nested_locks;
/* Procfs probes that ran before the bodies of earlier hits. */
static atomic_long_t dfr_early_requests;

/* Set when the module has kprobes; counts what the kernel has turned away. */
static void (*dfr_collect_kprobe_misses)(void);
/* Likewise.  Whether there are any to count. */
static bool (*dfr_kprobes_were_missed)(void);

/*
 * The counts are exact.  Racing callers may leave the time span a little off.
 */
static void dfr_count_lost_at(struct dfr_cpu *cpu,
			      const struct dfr_point *point,
			      enum dfr_cause cause, long count, u64 stamp)
{
	struct dfr_account *account = &cpu->accounts[point->index];
	u64 first = READ_ONCE(account->gap_first);

	if (!first || stamp < first)
		WRITE_ONCE(account->gap_first, stamp);
	if (!first || stamp > READ_ONCE(account->gap_last))
		WRITE_ONCE(account->gap_last, stamp);
	atomic_long_add(count, &account->lost[cause]);
	/* The total says when to search the accounts, so it comes second. */
	smp_mb__after_atomic();
	atomic_long_add(count, &cpu->lost);
}

static noinline void dfr_count_lost(struct dfr_cpu *cpu,
				    const struct dfr_point *point,
				    enum dfr_cause cause, long count)
{
	dfr_count_lost_at(cpu, point, cause, count, dfr_clock());
}

static inline void dfr_count_unrun(struct dfr_cpu *cpu,
				   const struct dfr_point *point,
				   enum dfr_unrun why)
{
	atomic_long_inc(&cpu->accounts[point->index].unrun[why]);
}

static inline long dfr_lost_total(void)
{
	struct dfr_cpu *cpu;
	long total = 0;
	int i;

	dfr_for_each_cpu(cpu, i)
		total += atomic_long_read(&cpu->lost);
	return total;
}

/* Those too that the exit gave up on. */
static inline long dfr_missing_total(void)
{
	long total = dfr_lost_total();
	struct dfr_cpu *cpu;
	unsigned int point;
	int i;

	if (!READ_ONCE(dfr_abandoned))
		return total;
	dfr_for_each_cpu(cpu, i)
		for (point = 0; point < dfr_point_count; point++)
			total += atomic_long_read(
				&cpu->accounts[point].unrun[DFR_ABANDONED]);
	return total;
}

#endif
