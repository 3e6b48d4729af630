/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Counting what becomes of each hit.  Any context, from any CPU. */
#ifndef DFR_ACCOUNTS_H
#define DFR_ACCOUNTS_H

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
			  "a CPU came online after the start; start the session with it online" },
	[DFR_LOW_STACK] = { "low-stack",
			    "the kernel stack was nearly full; probe a shallower function" },
	[DFR_REENTRANCY] = { "reentrancy",
			     "an inline probe fired during another handler; add .deferred to it" },
};

/* Set when the module has kprobes; counts what the kernel has turned away. */
static void (*dfr_collect_kprobe_misses)(void);

static inline struct dfr_cpu *dfr_cpu_or_any(int number)
{
	return dfr_cpus[number] ?: dfr_cpus[DFR_ANY_CPU];
}

/*
 * The counts are exact.  Racing callers may leave the time span a little off.
 */
static void dfr_count_lost_at(struct dfr_cpu *cpu, const struct dfr_site *site,
			      enum dfr_cause cause, long count, u64 stamp)
{
	struct dfr_account *account = &cpu->accounts[site->index];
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
				    const struct dfr_site *site,
				    enum dfr_cause cause, long count)
{
	dfr_count_lost_at(cpu, site, cause, count, dfr_clock());
}

static inline struct dfr_site *dfr_record_site(const struct dfr_record *record)
{
	return &dfr_sites[record->id & ~DFR_ID_FAILED];
}

static inline void dfr_count_unrun(struct dfr_cpu *cpu,
				   const struct dfr_site *site,
				   enum dfr_unrun why)
{
	atomic_long_inc(&cpu->accounts[site->index].unrun[why]);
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

#endif
