/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The kernel's stack, by its own unwinder.  x86_64_unwind.h explains each name. */
#ifndef DFR_ARCH_GENERIC_UNWIND_H
#define DFR_ARCH_GENERIC_UNWIND_H

#include <linux/kallsyms.h>
#include <linux/stacktrace.h>

static typeof(stack_trace_save_regs) *dfr_save_from_regs; /* not exported */

static inline void dfr_arch_unwind_init(void)
{
	dfr_save_from_regs =
		(void *)kallsyms_lookup_name("stack_trace_save_regs");
}

#ifdef CONFIG_ARM64
#define DFR_ARCH_FRAME_POINTERS true

/* add x29, sp, #N, which mov x29, sp is too; and brk, which may hide either. */
static inline bool dfr_arch_before_frame(const u8 *code, size_t length)
{
	const __le32 *words = (const __le32 *)code;
	size_t i;

	for (i = 0; i < length / sizeof(*words); i++) {
		u32 word = le32_to_cpu(words[i]);

		if ((word & 0xff8003ff) == 0x910003fd ||
		    (i && (word & 0xffe0001f) == 0xd4200000))
			return false;
	}
	return true;
}

/*
 * Until a function has a frame, only the link register knows its caller.  Make the
 * record that it is about to, so that the kernel undoes any return probe's change.
 */
static noinline unsigned int dfr_save_before_frame(const struct pt_regs *regs,
						   unsigned long *pcs,
						   unsigned int most)
{
	u64 record[] __aligned(16) = { regs->regs[29], regs->regs[30] };
	struct pt_regs framed = { .pc = regs->pc, .pstate = regs->pstate };

	framed.regs[29] = (u64)record;
	return dfr_save_from_regs(&framed, pcs, most, 0);
}
#else
#define DFR_ARCH_FRAME_POINTERS false
#define dfr_arch_before_frame(code, length) false
#define dfr_save_before_frame(regs, pcs, most) 0
#endif

static __always_inline unsigned int
dfr_arch_unwind(struct pt_regs *regs, bool before_frame, u8 *to,
		unsigned int most, unsigned int *on_first_stack)
{
	unsigned long *pcs = (unsigned long *)to;

	if (!regs || !dfr_save_from_regs)
		*on_first_stack = stack_trace_save(pcs, most, 0);
	else if (before_frame)
		*on_first_stack = dfr_save_before_frame(regs, pcs, most);
	else
		*on_first_stack = dfr_save_from_regs(regs, pcs, most, 0);
	return *on_first_stack;
}

#endif
