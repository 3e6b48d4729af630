/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A program's calls on x86.  A call is known by its base: the stack pointer that the
 * function was entered with, where the return address lies.  Process context.
 */
#ifndef DFR_ARCH_X86_64_CALLS_H
#define DFR_ARCH_X86_64_CALLS_H

#include "common_calls.h"

static inline unsigned int dfr_arch_user_word(struct pt_regs *regs)
{
	return user_64bit_mode(regs) ? 8 : 4;
}

static inline bool dfr_arch_read_user_word(struct pt_regs *regs,
					   unsigned long at,
					   unsigned long *value)
{
	*value = 0;
	return !copy_from_user(value, (void __user *)at,
			       dfr_arch_user_word(regs));
}

/* At a function's entry, or at one of its exits. */
static inline bool dfr_arch_return_address(struct pt_regs *regs,
					   unsigned long *address)
{
	return dfr_arch_read_user_word(regs, regs->sp, address);
}

/* The stack pointer once the call has returned. */
static inline unsigned long dfr_arch_after_call(struct pt_regs *regs,
						unsigned long base)
{
	return base + dfr_arch_user_word(regs);
}

/* The lowest bit of a condition negates it. */
static inline bool dfr_arch_branch_is_taken(const struct pt_regs *regs,
					    unsigned int condition)
{
	static const unsigned long tested[] = {
		X86_EFLAGS_OF,
		X86_EFLAGS_CF,
		X86_EFLAGS_ZF,
		X86_EFLAGS_CF | X86_EFLAGS_ZF,
		X86_EFLAGS_SF,
		X86_EFLAGS_PF,
		0,
		X86_EFLAGS_ZF,
	};
	bool less = !(regs->flags & X86_EFLAGS_SF) !=
		    !(regs->flags & X86_EFLAGS_OF);

	return ((regs->flags & tested[condition / 2]) ||
		(condition >= 12 && less)) != (condition & 1);
}

/* A call that takes the base of one that was abandoned sets off its breakpoint. */
#define DFR_ARCH_SEES_CALLS_LEFT true

/* Whichever instruction returns must read the address. */
static inline void dfr_arch_aim_at_return(struct perf_event_attr *attr,
					  unsigned long base,
					  unsigned long address)
{
	attr->bp_type = HW_BREAKPOINT_RW;
	attr->bp_addr = base;
	attr->bp_len = HW_BREAKPOINT_LEN_1;
}

static inline bool dfr_arch_holds(const struct pt_regs *regs,
				  unsigned long value)
{
	const unsigned long *reg;

	for (reg = &regs->r15; reg <= &regs->di; reg++)
		if (*reg == value)
			return true;
	return false;
}

/* The program has just touched the base, which was to return to address. */
static inline enum dfr_call_fate dfr_arch_call_fate(struct pt_regs *regs,
						    unsigned long base,
						    unsigned long address)
{
	/* "ret" may drop arguments too. */
	bool popped = regs->sp >= dfr_arch_after_call(regs, base);
	unsigned long now;

	if (popped && regs->ip == address)
		return DFR_CALL_RETURNED;
	if (!dfr_arch_read_user_word(regs, base, &now))
		return DFR_CALL_UNKNOWN;
	if (dfr_true_return_address(now, base) != address)
		return DFR_CALL_LEFT;
	if (popped && regs->ip == now)
		return DFR_CALL_RETURNED;
	/* Unless it was read, a new call from the same place may have written it. */
	return regs->sp != base || dfr_arch_holds(regs, now) ?
		       DFR_CALL_GOES_ON :
		       DFR_CALL_UNKNOWN;
}

#endif
