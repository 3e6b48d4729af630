// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Kernel backtraces.  The stock code follows DWARF for as long as it can, and
 * then lets the kernel's unwinder go on from that frame, marking its lines
 * inexact. DWARF costs thousands of instructions a frame, so the inline half
 * uses the kernel's unwinder throughout, and the body works out where DWARF
 * would have stopped, to print the same lines.
 */
#ifndef DFR_CAPTURE_BACKTRACE_C
#define DFR_CAPTURE_BACKTRACE_C

#include <linux/hash.h>
#include <linux/kprobes.h>
#include <linux/module.h>

#include "deferred/arch/arch.h"
#include "deferred/base/frame.h"
#include "deferred/record/departed.h"
#include "deferred/record/tape.h"

/* Up to MAXBACKTRACE exact frames, and as many inexact ones after them. */
#define DFR_MAX_FRAMES (2 * MAXBACKTRACE)

struct dfr_stack {
	unsigned long returning_from; /* in a return probe, or 0 */
	u16 count;
	u16 on_first_stack; /* frames up to the one that switched stacks */
	unsigned long pcs[];
} __packed __aligned(4);

/* Inline half. */
static __always_inline void dfr_put_stack(struct context *c, u32 id)
{
	struct dfr_frame *frame = c->dfr_half;
	size_t most = sizeof(struct dfr_stack) + DFR_MAX_FRAMES * sizeof(long);
	struct dfr_stack *stack = dfr_put(frame, id, most);
	const struct kretprobe *probe = NULL;
	unsigned int on_first_stack;

	if (!stack)
		return;
	/* There is none once the probe is being removed. */
	if (c->probe_type == stp_probe_type_kretprobe && c->ips.krp.pi)
		probe = get_kretprobe(c->ips.krp.pi);
	stack->returning_from = probe ? (unsigned long)probe->kp.addr : 0;
	stack->count = dfr_arch_unwind(c->kregs, (u8 *)(stack + 1),
				       DFR_MAX_FRAMES, &on_first_stack);
	stack->on_first_stack = on_first_stack;
	dfr_tape_trim(frame, id, stack,
		      sizeof(*stack) + stack->count * sizeof(long));
}

#ifdef STP_NEED_UNWIND_DATA
#include "deferred/stap/compat/symbols.h"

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
	const struct _stp_module *module;

	if ((answer & ~1UL) == question)
		return answer & 1;
	if (dfr_find_departed(c, pc - call))
		return false;
	module = _stp_kmod_sec_lookup(pc - call, NULL);
	/* unwind() would warn each time, of a gap that our trace does not have. */
	if (!module)
		return false;
	answer = question | dfr_try_dwarf(c, pc, call);
	if (!strcmp(module->name, "kernel") || within_module(pc, THIS_MODULE))
		WRITE_ONCE(*slot, answer);
	return answer & 1;
}

/* Prints if text is NULL; otherwise appends to it. */
static void dfr_print_frame(struct context *c, char *text, unsigned long pc,
			    int flags)
{
	size_t used = text ? strlen(text) : 0;

	dfr_snprint_addr(c, text ? text + used : NULL,
			 text ? MAXSTRINGLEN - used : 0, pc,
			 dfr_symbol_flags(c, pc, flags), NULL);
}

/* Body.  flags are the stock _STP_SYM ones. */
static void dfr_print_stack(struct context *c, const struct dfr_entry *entry,
			    char *text, int flags)
{
	const struct dfr_stack *stack =
		entry ? (const void *)entry->data : NULL;
	unsigned int i, last;

	if (!stack || !stack->count)
		return;
	if (stack->returning_from && (flags & _STP_SYM_FULL) == _STP_SYM_FULL) {
		_stp_print("Returning from: ");
		dfr_print_frame(c, NULL, stack->returning_from, flags);
		_stp_print("Returning to  : ");
	}
	for (last = 0;; last++) {
		dfr_print_frame(c, text, stack->pcs[last], flags);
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
		dfr_print_frame(c, text, stack->pcs[i], flags);
}
#endif

#endif
