// SPDX-License-Identifier: GPL-2.0-or-later
/* Moves the kernel's counts of missed kprobes into our accounts. */

static struct stap_kprobe_probe *dfr_kprobes;
static size_t dfr_kprobe_count;

static void dfr_move_misses(const struct stap_kprobe_probe *kprobe,
			    enum dfr_cause cause, long count)
{
	if (count)
		dfr_count_lost(dfr_cpus[DFR_ANY_CPU],
			       &dfr_sites[kprobe->probe->index], cause, count);
}

/*
 * Process context.  The kernel's counters are plain integers, so they are only
 * read; the accounts hold how much of each has been taken over.
 */
static void dfr_kprobes_collect(void)
{
	struct dfr_account *accounts = dfr_cpus[DFR_ANY_CPU]->accounts;
	size_t i;

	mutex_lock(&module_refresh_mutex);
	for (i = 0; i < dfr_kprobe_count; i++) {
		const struct stap_kprobe_probe *kprobe = &dfr_kprobes[i];
		struct kretprobe *krp = &kprobe->kprobe->u.krp;
		atomic_long_t *lost = accounts[kprobe->probe->index].lost;
		/* A kretprobe starts with its kprobe, so this serves both. */
		long missed = READ_ONCE(kprobe->kprobe->u.kp.nmissed);
		long no_instance =
			kprobe->return_p ? READ_ONCE(krp->nmissed) : 0;

		/* Unloading the probed module zeroes them; stap reports that.
		 */
		missed -= atomic_long_read(&lost[DFR_KPROBE_MISS]);
		no_instance -= atomic_long_read(&lost[DFR_KRETPROBE_MISS]);
		dfr_move_misses(kprobe, DFR_KPROBE_MISS, max(missed, 0L));
		dfr_move_misses(kprobe, DFR_KRETPROBE_MISS,
				max(no_instance, 0L));
	}
	mutex_unlock(&module_refresh_mutex);
}

static int dfr_kprobes_init(struct stap_kprobe_probe *kprobes, size_t count)
{
	dfr_kprobes = kprobes;
	dfr_kprobe_count = count;
	dfr_collect_kprobe_misses = dfr_kprobes_collect;
	return stapkp_init(kprobes, count);
}

#define stapkp_init dfr_kprobes_init
