// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The calls under way of one function of a program, for a return probe that has values
 * from the entry.  stap's arrays hold those values, under a key that a call gets here.
 * Process context.
 *
 * Nothing tells us of a call that an exception ends.  Its record stays until a later
 * call has the same base, or until it is the oldest and its room is needed.
 */
#ifndef DFR_ENTRY_USER_CALLS_C
#define DFR_ENTRY_USER_CALLS_C

#include <linux/hashtable.h>
#include <linux/mm.h>
#include <linux/spinlock.h>

struct dfr_call {
	struct hlist_node by_base;
	struct list_head by_age; /* or among the unused */
	unsigned long base;
	pid_t process; /* not the thread, since a coroutine may change that */
	bool saved;    /* all its values are in the arrays */
};

struct dfr_calls {
	spinlock_t lock;
	bool forgot; /* a call that may yet return has no record */
	struct list_head under_way, unused;
	DECLARE_HASHTABLE(by_base, 8);
	/* As many as an array has keys, so none can overflow. */
	struct dfr_call records[MAXMAPENTRIES];
};

static struct dfr_calls *dfr_calls_new(void)
{
	struct dfr_calls *calls = kvzalloc(sizeof(*calls), GFP_KERNEL);
	size_t i;

	if (!calls)
		return NULL;
	spin_lock_init(&calls->lock);
	INIT_LIST_HEAD(&calls->under_way);
	INIT_LIST_HEAD(&calls->unused);
	for (i = 0; i < ARRAY_SIZE(calls->records); i++)
		list_add_tail(&calls->records[i].by_age, &calls->unused);
	return calls;
}

/* With the lock held. */
static struct dfr_call *dfr_call_at(struct dfr_calls *calls, unsigned long base)
{
	struct dfr_call *call;

	hash_for_each_possible(calls->by_base, call, by_base,
			       base + current->tgid)
		if (call->base == base && call->process == current->tgid)
			return call;
	return NULL;
}

/*
 * Gives a record to the caller alone, until dfr_call_give_back().  At a return it is
 * the call's own, and NULL if it has none.
 */
static struct dfr_call *dfr_call_take(struct dfr_calls *calls,
				      unsigned long base, bool entering)
{
	struct dfr_call *call;

	spin_lock(&calls->lock);
	call = dfr_call_at(calls, base);
	if (entering) {
		if (call || list_empty(&calls->unused))
			WRITE_ONCE(calls->forgot, true);
		call = call ?:
			       list_first_entry_or_null(&calls->unused, struct dfr_call, by_age) ?:
			       list_first_entry_or_null(&calls->under_way,
							struct dfr_call,
							by_age);
	}
	if (call) {
		hash_del(&call->by_base);
		list_del(&call->by_age);
		call->base = base;
		call->process = current->tgid;
		call->saved = false;
	}
	spin_unlock(&calls->lock);
	return call;
}

/* It is kept for the return if its values were saved meanwhile. */
static void dfr_call_give_back(struct dfr_calls *calls, struct dfr_call *call)
{
	spin_lock(&calls->lock);
	if (call->saved) {
		hash_add(calls->by_base, &call->by_base,
			 call->base + call->process);
		list_add_tail(&call->by_age, &calls->under_way);
	} else {
		list_add(&call->by_age, &calls->unused);
	}
	spin_unlock(&calls->lock);
}

static void dfr_calls_clear(struct dfr_calls *calls)
{
	struct dfr_call *call;

	spin_lock(&calls->lock);
	list_for_each_entry(call, &calls->under_way, by_age)
		hash_del(&call->by_base);
	list_splice_init(&calls->under_way, &calls->unused);
	spin_unlock(&calls->lock);
}

#endif
