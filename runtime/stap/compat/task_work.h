/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Linux 6.1.103 renamed task_work_cancel() to task_work_cancel_func() and gave
 * the old name to a function with other arguments.  The stock runtime takes
 * both the type and the address from the old name.
 */
#ifndef DFR_COMPAT_TASK_WORK_H
#define DFR_COMPAT_TASK_WORK_H

#include <linux/task_work.h>

static typeof(&task_work_cancel_func) dfr_task_work_cancel_func;

/*
 * Told that the function is exported, the stock file neither looks it up nor
 * defines a macro for it, which leaves both to us.
 */
#define STAPCONF_TASK_WORK_CANCEL_EXPORTED 1
#ifdef CONFIG_X86_KERNEL_IBT
/*
 * The kernel never calls it through a pointer, so it has no ENDBR to land on.  The
 * driver refuses a SystemTap that lacks this wrapper.
 */
#define task_work_cancel(task, func)        \
	ibt_wrapper(struct callback_head *, \
		    dfr_task_work_cancel_func(task, func))
#else
#define task_work_cancel(task, func) dfr_task_work_cancel_func(task, func)
#endif

#define stp_task_work_init dfr_stock_task_work_init
#include "stock-stp_task_work.c"
#undef stp_task_work_init

static int stp_task_work_init(void)
{
	dfr_task_work_cancel_func =
		(void *)kallsyms_lookup_name("task_work_cancel_func");
	if (!dfr_task_work_cancel_func) {
		_stp_error("Can't resolve task_work_cancel_func!");
		return -ENOENT;
	}
	return dfr_stock_task_work_init();
}

#endif
