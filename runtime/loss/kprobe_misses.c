// SPDX-License-Identifier: GPL-2.0-or-later
/* Moves the kernel's counts of missed kprobes into our accounts. */
#ifndef DFR_LOSS_KPROBE_MISSES_C
#define DFR_LOSS_KPROBE_MISSES_C

#include <linux/kprobes.h>
#include <linux/version.h>

#include "deferred/base/cpu.h"
#include "deferred/base/phase.h"
#include "deferred/base/point.h"
#include "accounts.h"

static struct stap_kprobe_probe *dfr_kprobes;
static size_t dfr_kprobe_count;

#define dfr_for_each_registered(kprobe)                                     \
	for (kprobe = dfr_kprobes; kprobe < dfr_kprobes + dfr_kprobe_count; \
	     kprobe++)                                                      \
		if (!kprobe->registered_p) {                                \
		} else

/* The stock tables run in parallel, and a kretprobe starts with its kprobe. */
static __always_inline const struct stap_kprobe_probe *
dfr_kprobe_of(const struct kprobe *kprobe)
{
	return &dfr_kprobes[(const struct stap_kprobe *)kprobe -
			    dfr_kprobes->kprobe];
}

static __always_inline struct dfr_point *
dfr_point_of(const struct stap_kprobe_probe *kprobe)
{
	return &dfr_points[kprobe->probe->index];
}

/* The kernel's own record of the kprobe whose handler is running on a CPU. */
static struct kprobe *__percpu *dfr_current_kprobe;

/* Process context.  It takes CONFIG_KALLSYMS_ALL. */
static __maybe_unused bool dfr_find_current_kprobe(void)
{
	if (!dfr_current_kprobe)
		dfr_current_kprobe = (struct kprobe * __percpu __force *)
			kallsyms_lookup_name("current_kprobe");
	return dfr_current_kprobe;
}

/* Before Linux 5.14, each fault in a handler counts as a miss, though it is caught. */
#if LINUX_VERSION_CODE < KERNEL_VERSION(5, 14, 0)
#define DFR_FAULTS_ARE_MISSES true

static void dfr_note_fault(const struct kprobe *kprobe)
{
	if ((size_t)((const struct stap_kprobe *)kprobe - dfr_kprobes->kprobe) <
	    dfr_kprobe_count)
		atomic_long_inc(&dfr_point_of(dfr_kprobe_of(kprobe))->faults);
}

/* Any context.  The kernel has just charged it to all that the running one stands for. */
static int dfr_on_fault(struct kprobe *kprobe, struct pt_regs *regs, int trap)
{
	const struct kprobe *running =
		dfr_current_kprobe ? this_cpu_read(*dfr_current_kprobe) :
				     kprobe;

	if (running == kprobe)
		dfr_note_fault(kprobe);
	else
		list_for_each_entry_rcu(kprobe, &running->list, list)
			dfr_note_fault(kprobe);
	return 0;
}

#define dfr_hear_of_faults(kprobe) \
	(dfr_find_current_kprobe(), (kprobe)->fault_handler = dfr_on_fault)
#else
#define DFR_FAULTS_ARE_MISSES false
#define dfr_hear_of_faults(kprobe) ((void)0)
#endif

/* It has just been registered, which clears the kernel's counts and its hook for faults. */
static void dfr_count_afresh(struct kprobe *kprobe)
{
	struct dfr_point *point = dfr_point_of(dfr_kprobe_of(kprobe));

	point->kprobe_misses = point->kretprobe_misses = 0;
	dfr_hear_of_faults(kprobe);
}

/*
 * Any context.  counted is the kernel's figure.  It charges a miss to every kprobe at
 * the address, armed or not.
 */
static unsigned long dfr_real_misses(const struct dfr_point *point,
				     unsigned long counted)
{
	unsigned long faults = atomic_long_read(&point->faults);

	if (point->way != DFR_BY_KPROBE)
		return 0;
	if (!DFR_FAULTS_ARE_MISSES || !counted)
		return counted;
	return max(counted, faults + point->kprobe_misses) - faults;
}

/* After its removal, and before the stock code reads the figure. */
static void dfr_correct_misses(struct kprobe *kprobe)
{
	struct dfr_point *point = dfr_point_of(dfr_kprobe_of(kprobe));

	kprobe->nmissed = dfr_real_misses(point, kprobe->nmissed);
	atomic_long_set(&point->faults, 0);
}

/* total is the kernel's count, and *taken how much of it we have seen. */
static void dfr_move_misses(const struct stap_kprobe_probe *kprobe,
			    enum dfr_cause cause, unsigned long total,
			    unsigned long *taken)
{
	/* Unloading the probed module zeroes the count; stap reports that. */
	long count = total >= *taken ? total - *taken : total;

	*taken = total;
	if (count && kprobe->probe->cond_enabled)
		dfr_count_lost(dfr_cpus[DFR_ANY_CPU], dfr_point_of(kprobe),
			       cause, count);
}

/* Any context. */
static bool dfr_kprobes_missed(void)
{
	const struct stap_kprobe_probe *kprobe;

	dfr_for_each_registered(kprobe) {
		const struct dfr_point *point = dfr_point_of(kprobe);

		if (dfr_real_misses(point,
				    READ_ONCE(kprobe->kprobe->u.kp.nmissed)) !=
			    READ_ONCE(point->kprobe_misses) ||
		    (kprobe->return_p &&
		     READ_ONCE(kprobe->kprobe->u.krp.nmissed) !=
			     READ_ONCE(point->kretprobe_misses)))
			return true;
	}
	return false;
}

/* A kretprobe starts with its kprobe, so this serves both. */
static void dfr_read_misses(void)
{
	bool grew = false;
	size_t i;

	for (i = 0; i < dfr_kprobe_count; i++) {
		struct dfr_point *point = dfr_point_of(&dfr_kprobes[i]);

		point->counted = READ_ONCE(dfr_kprobes[i].kprobe->u.kp.nmissed);
		grew |= dfr_real_misses(point, point->counted) >
			point->kprobe_misses;
	}
	/* One may be a fault that dfr_on_fault() has yet to hear of. */
	if (DFR_FAULTS_ARE_MISSES && grew && READ_ONCE(dfr_open))
		synchronize_rcu();
}

/* Process context.  The kernel's counters are plain integers, so only read. */
static void dfr_kprobes_collect(void)
{
	size_t i;

	/*
	 * Arming a probe holds this for long, and bodies must not wait for it.
	 */
	if (!READ_ONCE(dfr_open))
		mutex_lock(&module_refresh_mutex);
	else if (!mutex_trylock(&module_refresh_mutex))
		return;
	dfr_read_misses();
	for (i = 0; i < dfr_kprobe_count; i++) {
		const struct stap_kprobe_probe *kprobe = &dfr_kprobes[i];
		struct kretprobe *krp = &kprobe->kprobe->u.krp;
		struct dfr_point *point = dfr_point_of(kprobe);

		dfr_move_misses(kprobe, DFR_KPROBE_MISS,
				dfr_real_misses(point, point->counted),
				&point->kprobe_misses);
		if (kprobe->return_p)
			dfr_move_misses(kprobe, DFR_KRETPROBE_MISS,
					READ_ONCE(krp->nmissed),
					&point->kretprobe_misses);
	}
	mutex_unlock(&module_refresh_mutex);
}

#endif
