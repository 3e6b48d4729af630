// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Late reads of user memory.  The worker adopts the address space of the hit
 * around the body, so the stock accessors work unchanged.  All of this may
 * sleep.
 */
#include <linux/kthread.h>

#include "compat/gup.h"

static struct mm_struct *dfr_record_mm(const struct dfr_record *record)
{
	const struct dfr_shape *shape = dfr_record_site(record)->shape;
	struct mm_struct *mm = NULL;

	if (!(record->id & DFR_ID_FAILED) && shape->mm)
		memcpy(&mm, record->payload, sizeof(mm));
	return mm;
}

/*
 * Starts the fault, but never waits for I/O, a lock or a userfaultfd handler.
 */
static bool dfr_page_settled(struct mm_struct *mm, unsigned long address)
{
	struct page *page;
	long got;

	if (!mmap_read_trylock(mm))
		return false;
	got = dfr_get_user_page(address, FOLL_NOWAIT, &page);
	mmap_read_unlock(mm);
	if (got == 1)
		put_page(page);
	/* An error is final: nothing is mapped there. */
	return got && got != -EBUSY;
}

/* False if a page did not come in time. */
static bool dfr_prefetch(struct mm_struct *mm, const struct dfr_prefetch *range,
			 unsigned long deadline)
{
	unsigned long page = range->address & PAGE_MASK;
	unsigned long end = range->address + range->size;

	for (; page < end && page < TASK_SIZE_MAX; page += PAGE_SIZE) {
		while (!dfr_page_settled(mm, page)) {
			if (time_after_eq(jiffies, deadline) ||
			    READ_ONCE(dfr_abandoned))
				return false;
			schedule_timeout_uninterruptible(1);
		}
	}
	return true;
}

/*
 * Whether a wait for this address space has run out since the hit.  Its other
 * queued hits get no wait of their own, or the time-outs would add up.
 */
static bool dfr_has_waited(const struct dfr_worker *worker,
			   const struct mm_struct *mm, u64 stamp)
{
	size_t i;

	for (i = 0; i < ARRAY_SIZE(worker->late_misses); i++)
		if (worker->late_misses[i].mm == mm &&
		    worker->late_misses[i].stamp > stamp)
			return true;
	return false;
}

static void dfr_note_wait(struct dfr_worker *worker, const struct mm_struct *mm)
{
	size_t slot =
		worker->late_miss_count++ % ARRAY_SIZE(worker->late_misses);

	worker->late_misses[slot] = (struct dfr_late_miss){ mm, dfr_clock() };
}

/* Returns the address space if it still exists, for dfr_late_end(). */
static struct mm_struct *dfr_late_begin(struct dfr_worker *worker,
					const struct dfr_replay *replay)
{
	struct mm_struct *mm = dfr_record_mm(&replay->record);
	const struct dfr_entry *entry;
	unsigned long deadline = jiffies;
	bool waited, came = true;
	const u8 *at;

	if (likely(!mm) || !mmget_not_zero(mm))
		return NULL;
	kthread_use_mm(mm);
	waited = dfr_has_waited(worker, mm, replay->record.stamp);
	if (!waited)
		deadline += msecs_to_jiffies(DEFERRED_LATE_TIMEOUT_MS);
	for (at = replay->tape; at < replay->end; at = dfr_entry_end(entry)) {
		entry = (const void *)at;
		if (entry->kind == DFR_ENTRY_PREFETCH)
			came &= dfr_prefetch(mm, (const void *)entry->data,
					     deadline);
	}
	if (!came && !waited)
		dfr_note_wait(worker, mm);
	return mm;
}

static void dfr_late_end(struct mm_struct *mm)
{
	if (likely(!mm))
		return;
	kthread_unuse_mm(mm);
	mmput(mm);
}
