// SPDX-License-Identifier: GPL-2.0-or-later
/* Runs the handlers of probe deferred.lost.  Worker, pinned. */

static bool dfr_has_loss_handlers;

static void dfr_announce(struct dfr_cpu *cpu, const struct dfr_gap *gap)
{
	unsigned int i;

	for (i = 0; i < dfr_site_count && !dfr_bodies_stopped(); i++) {
		const struct dfr_site *handler = &dfr_sites[i];
		struct dfr_replay replay = {
			.record.stamp = gap->last,
			.cpu = cpu->number,
			.gap = gap,
		};

		if (handler->kind != DFR_LOSS_HANDLER)
			continue;
		dfr_run_handler(handler, handler, &replay);
		/* It may have done part of its work, so it cannot be run again.
		 */
		if (replay.locked_out)
			atomic_inc(skipped_count());
	}
}

static void dfr_announce_site(struct dfr_cpu *cpu, const struct dfr_site *site)
{
	struct dfr_account *account = &cpu->accounts[site->index];
	struct dfr_gap gap = { .point = site->point };

	for (gap.cause = 0; gap.cause < DFR_CAUSES; gap.cause++) {
		gap.count = atomic_long_read(&account->lost[gap.cause]) -
			    account->reported[gap.cause];
		if (!gap.count)
			continue;
		account->reported[gap.cause] += gap.count;
		if (!gap.last) {
			u64 first = xchg(&account->gap_first, 0);

			gap.last = READ_ONCE(account->gap_last);
			gap.first =
				first && first < gap.last ? first : gap.last;
		}
		dfr_announce(cpu, &gap);
	}
}

/* The first worker also speaks for the CPUs that have none. */
static void dfr_announce_gaps(struct dfr_worker *worker)
{
	struct dfr_cpu *cpu;
	int i;

	if (!dfr_has_loss_handlers)
		return;
	dfr_for_each_cpu(cpu, i) {
		long lost = atomic_long_read_acquire(&cpu->lost);
		unsigned int site;

		if ((cpu->worker ?: dfr_workers) != worker ||
		    lost == cpu->lost_reported)
			continue;
		cpu->lost_reported = lost;
		for (site = 0; site < dfr_site_count; site++)
			dfr_announce_site(cpu, &dfr_sites[site]);
	}
}
