// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Kernel backtraces.  The stock code follows DWARF for as long as it can, and
 * then lets the kernel's unwinder go on from that frame, marking its lines
 * inexact.  The record has the kernel's frames throughout, so the body works out
 * where DWARF would have stopped, to print the same lines.
 */
#ifndef DFR_REPLAY_BACKTRACE_C
#define DFR_REPLAY_BACKTRACE_C

#include <linux/hash.h>

#include "deferred/base/manifest.h"
#include "deferred/record/departed.h"
#include "deferred/record/kernel_stack.h"
#include "deferred/record/view.h"
#include "frame_names.c"

#ifdef STP_NEED_UNWIND_DATA
/*
 * Body.  Tries the stock unwinder on a made-up frame, of which it needs no
 * more.
 */
static bool dfr_try_dwarf(struct context *c, unsigned long pc, bool call)
{
	static unsigned long scratch[1024];
	struct unwind_frame_info *info = &c->uwcontext_kernel.info;
	unsigned long *regs = (unsigned long *)&info->regs;
	size_t i;

	/* BTF has no frames.  DWARF would have known all but our own module's. */
	if (dfr_manifest.from_btf)
		return !within_module(pc, THIS_MODULE);
	memset(info, 0, sizeof(*info));
	for (i = 0; i < sizeof(info->regs) / sizeof(*regs); i++)
		regs[i] = (unsigned long)&scratch[ARRAY_SIZE(scratch) / 8];
	UNW_PC(info) = pc;
	info->call_frame = call;
	return !unwind(&c->uwcontext_kernel, 0);
}

#define DFR_ANSWER_BITS 11

/*
 * Body.  Stacks repeat, so the answers are remembered for the text that cannot
 * go: the kernel's and ours.  Each is one word, as the workers share them.
 */
static bool dfr_has_dwarf(struct context *c, unsigned long pc, bool call)
{
	static unsigned long answers[1 << DFR_ANSWER_BITS];
	unsigned long question = pc << 2 | call << 1;
	unsigned long *slot = &answers[hash_long(question, DFR_ANSWER_BITS)];
	unsigned long answer = READ_ONCE(*slot);

	if ((answer & ~1UL) == question)
		return answer & 1;
	if (dfr_find_departed(c, pc - call))
		return false;
	/* unwind() would warn each time, of a gap that our trace does not have. */
	answer = question | (_stp_kmod_sec_lookup(pc - call, NULL) &&
			     dfr_try_dwarf(c, pc, call));
	if (dfr_text_stays(pc - call))
		WRITE_ONCE(*slot, answer);
	return answer & 1;
}

/* Body.  Prints if text is NULL.  flags are the stock _STP_SYM ones. */
static inline void dfr_print_stack(struct context *c,
				   const struct dfr_entry *entry, char *text,
				   int flags)
{
	const struct dfr_stack *stack =
		entry ? (const void *)entry->data : NULL;
	struct dfr_text to = { text };
	unsigned int i, last;

	if (!stack || !stack->count)
		return;
	if (stack->returning_from && (flags & _STP_SYM_FULL) == _STP_SYM_FULL) {
		_stp_print("Returning from: ");
		dfr_add_frame(c, &to, 0, stack->returning_from, flags);
		_stp_print("Returning to  : ");
	}
	for (last = 0;; last++) {
		dfr_add_frame(c, &to, 0, stack->pcs[last], flags);
		if (last + 1 == MAXBACKTRACE)
			return;
		if (!dfr_has_dwarf(c, stack->pcs[last], last) ||
		    last + 1 >= stack->on_first_stack)
			break;
	}
	/* Since 4.9, the stock code goes on only if DWARF found no caller. */
	if (IS_ENABLED(DFR_NO_INEXACT_TAIL) && last)
		return;
	if (!IS_ENABLED(CONFIG_FRAME_POINTER))
		flags |= _STP_SYM_INEXACT;
	for (i = last; i < stack->count && i < last + MAXBACKTRACE; i++)
		dfr_add_frame(c, &to, 0, stack->pcs[i], flags);
}
#endif

#endif
