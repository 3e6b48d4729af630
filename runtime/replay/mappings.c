// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The history of the stock table of processes' mappings.  By the time a body
 * runs, its process may have unloaded a library, called exec or exited, so a
 * body's questions are answered from here, as of its hit.
 *
 * The stock task finder reports each change, in process context.  Bodies read
 * under RCU, as they run with preemption off.
 */
#ifndef DFR_REPLAY_MAPPINGS_C
#define DFR_REPLAY_MAPPINGS_C

#include <linux/hashtable.h>
#include <linux/slab.h>

#include "deferred/base/clock.h"
#include "deferred/base/frame.h"
#include "deferred/base/phase.h"
#include "deferred/loss/accounts.h"
#include "deferred/queue/progress.h"
#include "deferred/record/tape.h"
#include "deferred/record/user_stack.h"
#include "deferred/record/view.h"

#ifdef DFR_PROCESS_SNAPSHOT
#define DFR_KEEPS_MAPPINGS true
#define DFR_MAPPING_BITS 10
#else
#define DFR_KEEPS_MAPPINGS false
#define DFR_MAPPING_BITS 1
#define DFR_PROCESS_SNAPSHOT 0
#endif

/* 10 MB.  The recorder can hold a record, and so all these, for ever. */
#define DFR_MAX_GONE_MAPPINGS 65536
/* Interrupts are off meanwhile.  Few processes drop more than this. */
#define DFR_FORGET_AT_ONCE 256

struct dfr_mapping {
	struct hlist_node by_process; /* oldest first, as in the stock table */
	union {
		struct list_head gone;
		struct rcu_head rcu;
	};
	unsigned long process, start, end, offset;
	void *module;
	u64 from, until; /* stamps */
	char path[TASK_FINDER_VMA_ENTRY_PATHLEN];
};

static DEFINE_HASHTABLE(dfr_mappings, DFR_MAPPING_BITS);
static DEFINE_RAW_SPINLOCK(dfr_mappings_lock);
static LIST_HEAD(dfr_gone_mappings); /* in the order in which they went */
static unsigned int dfr_gone_count;
static u64 dfr_forgotten_until; /* a hit up to here may lack a mapping */
static bool dfr_mapping_missed; /* for want of memory, so any hit may */

static struct hlist_head *dfr_mappings_of(unsigned long process)
{
	return &dfr_mappings[hash_long(process, DFR_MAPPING_BITS)];
}

/* With the lock.  Frees those that no queued hit can have seen. */
static void dfr_forget_mappings(void)
{
	struct dfr_mapping *mapping, *next;
	unsigned int most = DFR_FORGET_AT_ONCE;

	list_for_each_entry_safe(mapping, next, &dfr_gone_mappings, gone)
	{
		if (!most--)
			break;
		if (!dfr_bodies_done(mapping->until)) {
			if (dfr_gone_count <= DFR_MAX_GONE_MAPPINGS)
				break;
			WRITE_ONCE(dfr_forgotten_until, mapping->until);
		}
		list_del(&mapping->gone);
		hlist_del_rcu(&mapping->by_process);
		dfr_gone_count--;
		kfree_rcu(mapping, rcu);
	}
}

/* The stock table keeps only the end of a long path. */
static void dfr_copy_path(char *to, const char *path)
{
	size_t length = strlen(path), room = TASK_FINDER_VMA_ENTRY_PATHLEN;

	if (length < room - 3)
		strscpy(to, path, room);
	else
		snprintf(to, room, "...%s", path + length - (room - 4));
}

static void dfr_note_mapping(const struct dfr_mapping *model, const char *path)
{
	struct dfr_mapping *mapping =
		kmemdup(model, sizeof(*model), GFP_ATOMIC | __GFP_NOWARN);
	unsigned long flags;
	bool open;

	if (!mapping) {
		WRITE_ONCE(dfr_mapping_missed, true);
		return;
	}
	dfr_copy_path(mapping->path, path);
	raw_spin_lock_irqsave(&dfr_mappings_lock, flags);
	mapping->from = dfr_clock();
	/* Interrupts are off, so dfr_session_close() waits for us. */
	open = READ_ONCE(dfr_open);
	if (open)
		hlist_add_tail_rcu(&mapping->by_process,
				   dfr_mappings_of(mapping->process));
	raw_spin_unlock_irqrestore(&dfr_mappings_lock, flags);
	if (!open)
		kfree(mapping);
}

enum dfr_change {
	DFR_EXTENDED, /* the one that ended at an address */
	DFR_REMOVED,  /* the one that began there */
	DFR_DROPPED,  /* all */
};

static void dfr_note_change(struct task_struct *task, enum dfr_change change,
			    unsigned long address, unsigned long new_end)
{
	unsigned long flags, process = (unsigned long)task;
	struct dfr_mapping *mapping;

	if (!DFR_KEEPS_MAPPINGS)
		return;
	raw_spin_lock_irqsave(&dfr_mappings_lock, flags);
	if (!READ_ONCE(dfr_open))
		goto out;
	/* Not after the change: another thread's hit may be just on its way. */
	dfr_forget_mappings();
	hlist_for_each_entry(mapping, dfr_mappings_of(process), by_process)
	{
		if (mapping->process != process || mapping->until != U64_MAX)
			continue;
		if (change == DFR_EXTENDED && mapping->end == address) {
			WRITE_ONCE(mapping->end, new_end);
			break;
		}
		if (change == DFR_DROPPED ||
		    (change == DFR_REMOVED && mapping->start == address)) {
			WRITE_ONCE(mapping->until, dfr_clock());
			list_add_tail(&mapping->gone, &dfr_gone_mappings);
			dfr_gone_count++;
			/* Another thread may have mapped the address anew. */
			if (change == DFR_REMOVED)
				break;
		}
	}
out:
	raw_spin_unlock_irqrestore(&dfr_mappings_lock, flags);
}

static __maybe_unused int dfr_add_mapping(struct task_struct *task,
					  unsigned long start,
					  unsigned long end,
					  unsigned long offset,
					  const char *path, void *module)
{
	int rc =
		(stap_add_vma_map_info)(task, start, end, offset, path, module);

	if (DFR_KEEPS_MAPPINGS && !rc)
		dfr_note_mapping(
			&(struct dfr_mapping){ .process = (unsigned long)task,
					       .start = start,
					       .end = end,
					       .offset = offset,
					       .module = module,
					       .until = U64_MAX },
			path);
	return rc;
}

static __maybe_unused int dfr_extend_mapping(struct task_struct *task,
					     unsigned long from,
					     unsigned long to)
{
	int rc = (stap_extend_vma_map_info)(task, from, to);

	if (!rc)
		dfr_note_change(task, DFR_EXTENDED, from, to);
	return rc;
}

static __maybe_unused int dfr_remove_mapping(struct task_struct *task,
					     unsigned long start)
{
	int rc = (stap_remove_vma_map_info)(task, start);

	if (!rc)
		dfr_note_change(task, DFR_REMOVED, start, 0);
	return rc;
}

static __maybe_unused int dfr_drop_mappings(struct task_struct *task)
{
	dfr_note_change(task, DFR_DROPPED, 0, 0);
	return (stap_drop_vma_maps)(task);
}

/* The process whose mappings a running body asks about, or 0 outside one. */
static unsigned long dfr_process_in_view(struct dfr_replay **replay)
{
	*replay = DFR_KEEPS_MAPPINGS ? dfr_running_body() : NULL;
	if (!*replay)
		return 0;
	if ((*replay)->unwinding)
		return (*replay)->unwinding->stack->process;
	if (!((*replay)->bound & BIT(DFR_PROCESS_SNAPSHOT)))
		return 0;
	return dfr_load((*replay)->record.payload +
				(*replay)->offsets[DFR_PROCESS_SNAPSHOT],
			sizeof(u64));
}

/* Body.  The first that held an address, or else a module, at the hit. */
static const struct dfr_mapping *dfr_mapping_at(const struct dfr_replay *replay,
						unsigned long process,
						unsigned long address,
						void *module)
{
	u64 stamp = replay->record.stamp;
	const struct dfr_mapping *mapping;

	if (process & DFR_PROCESS_COMPAT)
		address = (u32)address;
	process &= ~DFR_PROCESS_COMPAT;
	hlist_for_each_entry_rcu(mapping, dfr_mappings_of(process), by_process,
				 true)
	{
		if (mapping->process != process || stamp < mapping->from ||
		    stamp > READ_ONCE(mapping->until))
			continue;
		if (module ? mapping->module == module :
			     address >= mapping->start &&
				     address <= READ_ONCE(mapping->end))
			return mapping;
	}
	if (stamp <= READ_ONCE(dfr_forgotten_until) ||
	    READ_ONCE(dfr_mapping_missed))
		atomic_long_inc(&dfr_unmapped_addresses);
	return NULL;
}

static int dfr_tell_mapping(const struct dfr_mapping *mapping,
			    unsigned long *start, unsigned long *end,
			    unsigned long *offset, const char **path,
			    void **module)
{
	if (!mapping)
		return -ESRCH;
	if (start)
		*start = mapping->start;
	if (end)
		*end = READ_ONCE(mapping->end);
	if (offset)
		*offset = mapping->offset;
	if (path)
		*path = mapping->path;
	if (module)
		*module = mapping->module;
	return 0;
}

static __maybe_unused int
dfr_find_mapping(struct task_struct *task, unsigned long address,
		 unsigned long *start, unsigned long *end,
		 unsigned long *offset, const char **path, void **module)
{
	struct dfr_replay *replay;
	unsigned long process = dfr_process_in_view(&replay);

	if (!process)
		return (stap_find_vma_map_info)(task, address, start, end,
						offset, path, module);
	return dfr_tell_mapping(dfr_mapping_at(replay, process, address, NULL),
				start, end, offset, path, module);
}

static __maybe_unused int dfr_find_module(struct task_struct *task,
					  void *module, unsigned long *start,
					  unsigned long *end, const char **path)
{
	struct dfr_replay *replay;
	unsigned long process = dfr_process_in_view(&replay);

	if (!process)
		return (stap_find_vma_map_info_user)(task, module, start, end,
						     path);
	return dfr_tell_mapping(dfr_mapping_at(replay, process, 0, module),
				start, end, NULL, path, NULL);
}

/* The session is closed, and no body runs. */
static void dfr_mappings_free(void)
{
	struct dfr_mapping *mapping;
	struct hlist_node *next;
	unsigned int bucket;

	hash_for_each_safe(dfr_mappings, bucket, next, mapping, by_process)
	{
		hash_del(&mapping->by_process);
		kfree(mapping);
	}
}

#endif
