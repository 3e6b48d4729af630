// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Copies the registers and the used part of the user stack, for the body to
 * unwind.  Inline half.
 */
#ifndef DFR_CAPTURE_USER_STACK_C
#define DFR_CAPTURE_USER_STACK_C

#include <linux/mm.h>

#include "deferred/arch/arch.h"
#include "deferred/base/frame.h"
#include "deferred/base/settings.c"
#include "deferred/record/tape.h"
#include "deferred/record/user_stack.h"

/* A function that is returning may still have its caller's registers there. */
#define DFR_RED_ZONE 128

/*
 * Above the first thread's frames lie the program's arguments, and above
 * another's its thread control block.  A wrong guess shows as a cut stack.
 */
static unsigned long dfr_stack_bytes(unsigned long base)
{
	unsigned long first = current->mm->start_stack + sizeof(long) - base;
	unsigned long other = dfr_arch_thread_pointer() - base;

	return round_up(
		min3(first, other, (unsigned long)DEFERRED_USTACK_BYTES),
		sizeof(long));
}

static void dfr_copy_stack(struct dfr_user_stack *stack)
{
	unsigned long at = stack->base, end = at + stack->size;
	unsigned int page;

	stack->absent = 0;
	for (page = 0; at < end; page++) {
		unsigned long size = min(end, PAGE_ALIGN(at + 1)) - at;

		if (lookup_bad_addr(VERIFY_READ, at, size, STP_USER_DS) ||
		    !dfr_arch_copy_user_words(stack->bytes + (at - stack->base),
					      (const void __user *)at, size))
			stack->absent |= BIT(page);
		at += size;
	}
}

static inline void dfr_put_user_stack(struct context *c, u32 id)
{
	struct pt_regs *regs = c->uregs ?: _stp_current_pt_regs();
	struct dfr_frame *frame = dfr_frame_of(c);
	struct dfr_user_stack *stack;
	unsigned long base, size;

	if (!current->mm || !regs) {
		dfr_put(frame, id, 0);
		return;
	}
	base = round_down(user_stack_pointer(regs) - DFR_RED_ZONE,
			  sizeof(long));
	size = base < TASK_SIZE_MAX ? dfr_stack_bytes(base) : 0;
	stack = dfr_put(frame, id, sizeof(*stack) + size);
	if (!stack)
		return;
	dfr_ring_copy(stack->regs, (const u8 *)regs, sizeof(stack->regs));
	stack->process = dfr_process();
	stack->base = base;
	stack->size = size;
	dfr_copy_stack(stack);
}

#endif
