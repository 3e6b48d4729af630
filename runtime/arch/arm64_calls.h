/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A program's calls on arm64.  x86_64_calls.h explains each name. */
#ifndef DFR_ARCH_ARM64_CALLS_H
#define DFR_ARCH_ARM64_CALLS_H

#include "common_calls.h"

static inline bool dfr_arch_read_user_word(struct pt_regs *regs,
					   unsigned long at,
					   unsigned long *value)
{
	return !copy_from_user(value, (void __user *)at, sizeof(*value));
}

static inline bool dfr_arch_return_address(struct pt_regs *regs,
					   unsigned long *address)
{
	*address = procedure_link_pointer(regs);
	return true;
}

static inline unsigned long dfr_arch_after_call(struct pt_regs *regs,
						unsigned long base)
{
	return base;
}

/* src/returns/arm64.c makes no branch an exit. */
static inline bool dfr_arch_branch_is_taken(const struct pt_regs *regs,
					    unsigned int condition)
{
	return true;
}

#define DFR_ARCH_SEES_CALLS_LEFT false

/* The address may never be stored, so we wait for the code there to run. */
static inline void dfr_arch_aim_at_return(struct perf_event_attr *attr,
					  unsigned long base,
					  unsigned long address)
{
	attr->bp_type = HW_BREAKPOINT_X;
	attr->bp_addr = address;
	attr->bp_len = HW_BREAKPOINT_LEN_4;
}

/* The thread cannot pass the breakpoint, so the call never goes on. */
static inline enum dfr_call_fate dfr_arch_call_fate(struct pt_regs *regs,
						    unsigned long base,
						    unsigned long address)
{
	if (regs->sp != base)
		return DFR_CALL_UNKNOWN;
	return dfr_true_return_address(procedure_link_pointer(regs), base) ==
			       address ?
		       DFR_CALL_RETURNED :
		       DFR_CALL_LEFT;
}

#endif
