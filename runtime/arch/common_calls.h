/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What a program's calls have in common on each architecture.  Process context. */
#ifndef DFR_ARCH_COMMON_CALLS_H
#define DFR_ARCH_COMMON_CALLS_H

#include <linux/hw_breakpoint.h>
#include <linux/ptrace.h>
#include <linux/uaccess.h>
#include <linux/uprobes.h>

enum dfr_call_fate {
	DFR_CALL_GOES_ON,
	DFR_CALL_RETURNED,
	DFR_CALL_LEFT, /* by an exception, or by longjmp() */
	DFR_CALL_UNKNOWN,
};

/*
 * An inline return probe, or another tracer's, puts the address of a page of the
 * kernel's in place of the call's own.
 */
static inline unsigned long dfr_true_return_address(unsigned long address,
						    unsigned long base)
{
	const struct return_instance *call;

	if (!PAGE_ALIGNED(address) || !current->utask)
		return address;
	for (call = current->utask->return_instances; call; call = call->next)
		if (call->stack == base)
			return call->orig_ret_vaddr;
	return address;
}

#endif
