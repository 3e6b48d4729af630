/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What a record holds for a body to unwind a user stack and name its frames. */
#ifndef DFR_RECORD_USER_STACK_H
#define DFR_RECORD_USER_STACK_H

#include <linux/ptrace.h>
#include <linux/sched.h>

#include "tape.h"

/* In a process's value: it is a 32-bit one. */
#define DFR_PROCESS_COMPAT 1UL

/* Inline half.  The stock table of mappings has the same key; never followed. */
static __always_inline unsigned long dfr_process(void)
{
	return (unsigned long)current->group_leader |
	       (_stp_is_compat_task() ? DFR_PROCESS_COMPAT : 0);
}

/* An entry with no bytes stands for a task that has no user stack. */
struct dfr_user_stack {
	u8 regs[sizeof(struct pt_regs)];
	u64 process;
	u64 base; /* the address of bytes[0] */
	u32 size;
	u32 absent; /* a bit for each page that could not be read, from base's */
	u8 bytes[];
} __packed __aligned(4);

/* A body's unwinding, while it is under way. */
struct dfr_unwinding {
	const struct dfr_user_stack *stack;
	/* In the present step. */
	bool read_failed;
	bool cut; /* it failed only as that much was not copied */
};

static inline int dfr_read_stack(struct dfr_unwinding *unwinding, u64 *value,
				 size_t size, unsigned long at)
{
	const struct dfr_user_stack *stack = unwinding->stack;
	unsigned long offset = at - stack->base, first = PFN_DOWN(stack->base);

	*value = 0;
	if (offset < stack->size && size <= stack->size - offset &&
	    !(stack->absent & (BIT(PFN_DOWN(at) - first) |
			       BIT(PFN_DOWN(at + size - 1) - first)))) {
		*value = dfr_load(stack->bytes + offset, size);
		return 0;
	}
	unwinding->read_failed = true;
	/* Outside those bounds it could not have been read inline either. */
	unwinding->cut |=
		at >= PAGE_SIZE && at < TASK_SIZE_MAX &&
		(offset >= stack->size || size > stack->size - offset);
	return -EFAULT;
}

#endif
