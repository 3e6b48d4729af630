// SPDX-License-Identifier: GPL-2.0-or-later
#include "seam.h"

/* Nothing in the same address space calls these. */
static const char *const kernel_roots[] = {
	"entry_SYSCALL_*",	 "entry_SYSENTER_*",
	"entry_INT80_*",	 "ret_from_fork*",
	"secondary_startup_64*", "common_startup_64",
	"el0t_64_sync",		 "el0t_64_irq",
	"__*ary_switched",	 NULL,
};

static const char *const user_roots[] = {
	"_start", "_dl_start_user", "thread_start", "runtime.goexit*", NULL,
};

/* These are roots in the new thread, and innermost frames in its maker. */
static const char *const clones[] = {
	"clone", "clone3", "__clone", "__clone3", "__GI___clone*", NULL,
};

/* What these interrupted may have been at its first instruction. */
static const char *const interrupts[] = {
	"asm_*", "el1h_64_*", "__restore_rt", "__kernel_rt_sigreturn", NULL,
};

/* Code returns to the first instruction of these. */
static const char *const trampolines[] = {
	"*trampoline*",		 "__restore_rt", "__start_context",
	"__kernel_rt_sigreturn", NULL,
};

static bool is_among(const struct frame *frame, const char *const *patterns)
{
	for (; frame->symbol && *patterns; patterns++)
		if (g_pattern_match_simple(*patterns, frame->symbol))
			return true;
	return false;
}

static bool is_bare(const struct frame *frame)
{
	return !frame->symbol && !frame->module;
}

static bool is_entry(const struct frame *frame)
{
	return frame->symbol && !frame->offset && !frame->inexact;
}

static bool ends_in_user_root(const GPtrArray *frames)
{
	const struct frame *last = frames->pdata[frames->len - 1];
	const struct frame *callee =
		frames->len > 1 ? frames->pdata[frames->len - 2] : NULL;

	if (is_among(last, clones))
		return callee && callee->space != SPACE_KERNEL &&
		       !is_among(callee, kernel_roots);
	return is_among(last, user_roots);
}

/* A frame that does not show its space is in that of the one before it. */
static bool ends_in_user_space(const GPtrArray *frames)
{
	for (size_t i = frames->len; i--;) {
		const struct frame *frame = frames->pdata[i];

		if (is_among(frame, kernel_roots))
			return i + 1 < frames->len;
		if (frame->space != SPACE_UNKNOWN)
			return frame->space == SPACE_USER;
	}
	return false;
}

/*
 * Where the DWARF ends, the kernel's own unwinder takes over, and gives the last
 * frame again.  It is not marked inexact on a kernel with frame pointers, nor
 * after backtrace(); then only a place where DWARF may end tells it from
 * recursion.
 */
static bool is_echo(const struct frame *last, bool top,
		    const struct frame *next)
{
	if (last->inexact || last->space == SPACE_USER)
		return false;
	if (next->inexact && last->symbol)
		return !g_strcmp0(last->symbol, next->symbol);
	if (last->space != SPACE_KERNEL || !frame_equal(last, next))
		return false;
	return top || g_strcmp0(last->module, "kernel") != 0 ||
	       is_among(last, kernel_roots) || is_among(last, interrupts);
}

static bool begins_stack(const GPtrArray *frames, bool returning,
			 const struct frame *next)
{
	const struct frame *first = frames->pdata[0];
	const struct frame *last = frames->pdata[frames->len - 1];

	if (next->inexact)
		return false;
	if (next->space == SPACE_KERNEL &&
	    (last->inexact || ends_in_user_space(frames)))
		return true;
	/* The same probe again, unless a function called itself from there. */
	if (frame_equal(first, next))
		return !frame_equal(last, next) || !next->symbol ||
		       is_entry(next);
	if (is_among(last, kernel_roots))
		return next->space == SPACE_KERNEL &&
		       (!is_among(next, kernel_roots) ||
			!g_strcmp0(last->symbol, next->symbol));
	if (ends_in_user_root(frames))
		return true;
	/* Another probe on a function's entry, where no call returns to. */
	return !returning && is_entry(first) && is_entry(next) &&
	       first->space == next->space && !is_among(last, interrupts) &&
	       !is_among(next, trampolines) && !is_among(next, kernel_roots);
}

enum seam seam_between(const GPtrArray *frames, bool returning,
		       const struct frame *next)
{
	const struct frame *last = frames->pdata[frames->len - 1];

	if (is_echo(last, frames->len == 1U + returning, next))
		return SEAM_NOISE;
	/* The kernel's unwinder may end on the first address in user space. */
	if (frames->len > 1 && is_bare(last) && last->space == SPACE_USER &&
	    last->address == next->address &&
	    ((const struct frame *)frames->pdata[frames->len - 2])->space ==
		    SPACE_KERNEL)
		return SEAM_REPLACES;
	return begins_stack(frames, returning, next) ? SEAM_NEW : SEAM_CALLER;
}
