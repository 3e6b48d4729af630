/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Emptying a handler's budget of statements from an interrupt.  Under
 * --suppress-time-limits stap keeps no budget.
 */
#ifndef DFR_COMPAT_BUDGET_H
#define DFR_COMPAT_BUDGET_H

#include <linux/compiler.h>

/* What stap tests, as the operand of unlikely(), after each subtraction. */
#define DFR_BUDGET_TEST "c->actionremaining <= 0"

#ifdef STAP_SUPPRESS_TIME_LIMITS_ENABLE
#define DFR_HAS_BUDGET 0

static inline void dfr_empty_budget(struct context *c)
{
}

static inline void dfr_forget_budget(struct context *c)
{
}
#else
#define DFR_HAS_BUDGET 1

static inline void dfr_empty_budget(struct context *c)
{
	WRITE_ONCE(c->actionremaining, 0);
}

/* Without it the compiler may keep the budget in a register for a whole loop. */
static __always_inline void dfr_forget_budget(struct context *c)
{
	asm volatile("" : "+m"(c->actionremaining));
}
#endif

#endif
