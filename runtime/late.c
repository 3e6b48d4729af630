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

/* Starts the fault, but never waits for I/O, a lock or a userfaultfd handler.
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

static void dfr_prefetch(struct mm_struct *mm, const struct dfr_prefetch *range,
			 unsigned long deadline)
{
	unsigned long page = range->address & PAGE_MASK;
	unsigned long end = range->address + range->size;

	for (; page < end && page < TASK_SIZE_MAX; page += PAGE_SIZE) {
		while (!dfr_page_settled(mm, page)) {
			if (time_after(jiffies, deadline) ||
			    READ_ONCE(dfr_abandoned))
				return;
			schedule_timeout_uninterruptible(1);
		}
	}
}

/* Returns the address space if it still exists, for dfr_late_end(). */
static struct mm_struct *dfr_late_begin(const struct dfr_replay *replay)
{
	struct mm_struct *mm = dfr_record_mm(&replay->record);
	const struct dfr_entry *entry;
	unsigned long deadline;
	const u8 *at;

	if (likely(!mm) || !mmget_not_zero(mm))
		return NULL;
	kthread_use_mm(mm);
	deadline = jiffies + msecs_to_jiffies(DEFERRED_LATE_TIMEOUT_MS);
	for (at = replay->tape; at < replay->end; at = dfr_entry_end(entry)) {
		entry = (const void *)at;
		if (entry->kind == DFR_ENTRY_PREFETCH)
			dfr_prefetch(mm, (const void *)entry->data, deadline);
	}
	return mm;
}

static void dfr_late_end(struct mm_struct *mm)
{
	if (likely(!mm))
		return;
	kthread_unuse_mm(mm);
	mmput(mm);
}
