/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The check that every read of user memory passes first.  Any context. */
#ifndef DFR_COMPAT_USER_READS_H
#define DFR_COMPAT_USER_READS_H

#include "deferred/arch/arch.h"

/*
 * Without user_addr_max(), which Linux 5.18 removed, the stock check refuses
 * every address outside task context, and a breakpoint counts as outside.
 */
static inline bool dfr_bad_outside_task(unsigned long addr, size_t size)
{
#if !STP_PRIVILEGE_CONTAINS(STP_PRIVILEGE, STP_PR_STAPDEV) && \
	!STP_PRIVILEGE_CONTAINS(STP_PRIVILEGE, STP_PR_STAPSYS)
	if (!is_myproc())
		return true;
#endif
	return !size || size > TASK_SIZE_MAX || addr > TASK_SIZE_MAX - size ||
	       !current->mm || !dfr_arch_mm_loaded(current->mm);
}

static int lookup_bad_addr(const int type, const unsigned long addr,
			   const size_t size, const stp_mm_segment_t seg)
{
#ifndef STAPCONF_SET_FS
	if (MM_SEG_IS_KERNEL(seg))
		return dfr_stock_lookup_bad_addr(type, addr, size, seg);
#endif
#ifdef STAP_DEFERRED
	/*
	 * A kernel thread runs on the page tables of whichever process came
	 * before it.  A body must fault rather than read a stranger's memory.
	 */
	if ((current->flags & PF_KTHREAD) && !current->mm &&
	    dfr_arch_untagged(addr) < TASK_SIZE_MAX)
		return 1;
#endif
#ifdef DEFERRED_FIX_USER_READS
	if (!in_task())
		return dfr_bad_outside_task(dfr_arch_untagged(addr), size);
#endif
	return dfr_stock_lookup_bad_addr(type, addr, size, seg);
}

#endif
