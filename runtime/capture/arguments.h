/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A short way to what int_arg() and its kin give.  In a system call the stock
 * ones check the address of the registers anew for each.  Inline half.
 */
#ifndef DFR_CAPTURE_ARGUMENTS_H
#define DFR_CAPTURE_ARGUMENTS_H

#include <linux/ptrace.h>

#include "deferred/arch/arch.h"
#include "deferred/record/shape.h"

/* Whether dfr_argument() gives what the stock functions would. */
static __always_inline bool dfr_has_arguments(const struct context *c)
{
	if (!DFR_ARCH_ARGUMENTS)
		return false;
	/* Those of our own task are on its stack, and need no check. */
	if (c->sregs)
		return c->sregs == task_pt_regs(current) &&
		       !_stp_is_compat_task();
#ifdef STAP_NEED_REGPARM
	if (c->regparm)
		return false;
#endif
	return c->user_mode_p ? c->uregs && !_stp_is_compat_task() : !!c->kregs;
}

/* n is from 1 to 6. */
static __always_inline long dfr_argument(const struct context *c, int n)
{
	if (c->sregs)
		return dfr_arch_argument(c->sregs, n, true);
	return dfr_arch_argument(c->user_mode_p ? c->uregs : c->kregs, n,
				 false);
}

DFR_INLINE(has_args);
DFR_INLINE(int_arg);
DFR_INLINE(uint_arg);
DFR_INLINE(long_arg);

#endif
