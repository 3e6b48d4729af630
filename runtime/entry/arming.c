// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * What the stock code calls in place of the kernel, to set and remove a kprobe.
 * Process context.
 */
#ifndef DFR_ENTRY_ARMING_C
#define DFR_ENTRY_ARMING_C

#include <linux/kprobes.h>

#include "deferred/base/point.h"
#include "deferred/loss/kprobe_misses.c"
#include "ftrace.c"
#include "kretprobe.c"

/* The stock code takes 1 to mean that a probe is to wait. */
static int dfr_register_kprobe(struct kprobe *kprobe)
{
	struct dfr_point *point = dfr_point_of(dfr_kprobe_of(kprobe));
	int rc;

	if (point->kind == DFR_ENTRY)
		return 1;
	point->way = DFR_BY_KPROBE;
	if (!dfr_ftrace_offer(point, kprobe))
		return register_kprobe(kprobe);
	kprobe->flags |= KPROBE_FLAG_DISABLED;
	rc = register_kprobe(kprobe);
	if (rc)
		kprobe->flags &= ~KPROBE_FLAG_DISABLED;
	return rc;
}

/* The stock code would arm one that it finds disarmed without a reason. */
static bool dfr_kprobe_disabled(struct kprobe *kprobe)
{
	return dfr_point_of(dfr_kprobe_of(kprobe))->way == DFR_BY_KPROBE &&
	       kprobe_disabled(kprobe);
}

static void dfr_unregister_kprobes(struct kprobe **kprobes, int count)
{
	int i;

	for (i = 0; i < count; i++)
		dfr_ftrace_withdraw(dfr_point_of(dfr_kprobe_of(kprobes[i])));
	unregister_kprobes(kprobes, count);
	/* Misses of others' kprobes on the address are not ours to report. */
	for (i = 0; i < count; i++)
		if (dfr_point_of(dfr_kprobe_of(kprobes[i]))->way !=
		    DFR_BY_KPROBE)
			kprobes[i]->nmissed = 0;
}

static __maybe_unused void dfr_unregister_kprobe(struct kprobe *kprobe)
{
	dfr_unregister_kprobes(&kprobe, 1);
}

static int dfr_kprobes_init(struct stap_kprobe_probe *kprobes, size_t count)
{
	int rc;

	dfr_kprobes = kprobes;
	dfr_kprobe_count = count;
	dfr_collect_kprobe_misses = dfr_kprobes_collect;
	/* The poll timer is running, and must find the table first. */
	smp_store_release(&dfr_kprobes_were_missed, dfr_kprobes_missed);
	rc = stapkp_init(kprobes, count);
	dfr_ftrace_settle();
	return rc;
}

static void dfr_kprobes_refresh(const char *module,
				struct stap_kprobe_probe *kprobes, size_t count)
{
	stapkp_refresh(module, kprobes, count);
	if (module)
		dfr_ftrace_settle();
}

static void dfr_kprobes_exit(struct stap_kprobe_probe *kprobes, size_t count)
{
	dfr_ftrace_release();
	stapkp_exit(kprobes, count);
}

#define stapkp_init dfr_kprobes_init
#define stapkp_refresh dfr_kprobes_refresh
#define stapkp_exit dfr_kprobes_exit

#endif
