/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * To learn a process's mappings, the stock task finder is told of its every system
 * call, twice.  These tracepoint callbacks tell it only of those that it acts on.
 *
 * On PREEMPT_RT it puts off each report as a task work.  Those run newest first, so
 * it would hear of an mmap()'s return before its entry, and take the next call's
 * result for the address.
 */
#ifndef DFR_COMPAT_SYSTEM_CALLS_H
#define DFR_COMPAT_SYSTEM_CALLS_H

static __always_inline bool dfr_changes_mappings(long number)
{
	struct task_struct *task = current;

	return number == MMAP_SYSCALL_NO(task) ||
	       number == MMAP2_SYSCALL_NO(task) ||
	       number == MUNMAP_SYSCALL_NO(task) ||
	       number == MPROTECT_SYSCALL_NO(task);
}

static inline bool dfr_engine_wants_any_call(const struct utrace_engine *engine)
{
	unsigned long wants = READ_ONCE(engine->flags);

	/* It learns of an exec, a fork or its own removal at the next event. */
	if (wants & (UTRACE_EVENT(QUIESCE) | ENGINE_STOP))
		return true;
	/* A probe process.syscall. */
	return (wants & UTRACE_EVENT_SYSCALL) &&
	       engine->ops->report_syscall_entry !=
		       __stp_utrace_task_finder_target_syscall_entry;
}

/* As in the stock reports, a task walks its own engines without their lock. */
static noinline bool dfr_engines_want(struct utrace_bucket *bucket, long number)
{
	const struct utrace_engine *engine;
	struct utrace *utrace;
	bool wants;

	if (atomic_read(&utrace_state) != __UTRACE_REGISTERED)
		return false;
	if (dfr_changes_mappings(number))
		return true;
	utrace = get_utrace_struct(bucket, current);
	if (!utrace)
		return false;
	wants = utrace->pending_attach;
	list_for_each_entry(engine, &utrace->attached, entry)
		wants = wants || dfr_engine_wants_any_call(engine);
	put_utrace_struct(bucket, utrace);
	return wants;
}

static __always_inline bool dfr_is_worth_a_report(long number)
{
	struct utrace_bucket *bucket = find_utrace_bucket(current);
	const struct utrace *utrace;
	bool followed = false;

	if (!IS_ENABLED(STAP_DEFERRED))
		return true;
	preempt_disable_notrace();
	hlist_for_each_entry_rcu(utrace, &bucket->head, hlist, true)
		followed |= utrace->task == current &&
			    (READ_ONCE(utrace->utrace_flags) &
			     (UTRACE_EVENT_SYSCALL | ENGINE_STOP));
	preempt_enable_notrace();
	return followed && dfr_engines_want(bucket, number);
}

static __always_inline bool dfr_reports_reversed(long number)
{
	return IS_ENABLED(DEFERRED_FIX_RT_MAPPINGS) &&
	       dfr_changes_mappings(number);
}

static void utrace_report_syscall_entry(void *data, struct pt_regs *regs,
					long number)
{
	if (dfr_is_worth_a_report(number) && !dfr_reports_reversed(number))
		dfr_stock_syscall_entry(data, regs, number);
}

static void utrace_report_syscall_exit(void *data, struct pt_regs *regs,
				       long result)
{
	long number = _stp_syscall_get_nr(current, regs);

	if (dfr_is_worth_a_report(number))
		dfr_stock_syscall_exit(data, regs, result);
	if (dfr_reports_reversed(number))
		dfr_stock_syscall_entry(data, regs, number);
}

#endif
