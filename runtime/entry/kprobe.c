// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The pre-handler of every kprobe.  An inline half needs neither the overload
 * guard's two clock reads nor the error reporting of the stock entry function,
 * which together cost as much as the half itself.  All else goes to the stock
 * one.
 */
#ifndef DFR_ENTRY_KPROBE_C
#define DFR_ENTRY_KPROBE_C

#include <linux/kprobes.h>

#include "deferred/base/cpu.h"
#include "deferred/base/frame.h"
#include "deferred/base/point.h"
#include "deferred/capture/hit.h"
#include "deferred/loss/kprobe_misses.c"
#include "deferred/stap/compat/context.h"

static noinline int enter_kprobe_probe(struct kprobe *kprobe,
				       struct pt_regs *regs);

#if defined(STP_TIMING) || defined(STP_ALIBI) || !INTERRUPTIBLE
#define DFR_OWN_ENTRY false
#else
#define DFR_OWN_ENTRY true
#endif

/*
 * A kprobe shares a union with a kretprobe, which is longer.  The room that
 * this leaves holds its point, if that is an inline half and has been hit
 * before.
 */
static __always_inline struct dfr_point **dfr_point_slot(struct kprobe *kprobe)
{
	BUILD_BUG_ON(sizeof(struct stap_kprobe) <
		     sizeof(*kprobe) + sizeof(void *));
	return (struct dfr_point **)(kprobe + 1);
}

static noinline int dfr_enter_kprobe_slow(struct kprobe *kprobe,
					  struct pt_regs *regs)
{
	size_t index = (struct stap_kprobe *)kprobe - dfr_kprobes->kprobe;

	if (DFR_OWN_ENTRY && index < dfr_kprobe_count) {
		struct dfr_point *point =
			&dfr_points[dfr_kprobes[index].probe->index];

		if (point->kind == DFR_HALF)
			WRITE_ONCE(*dfr_point_slot(kprobe), point);
	}
	return enter_kprobe_probe(kprobe, regs);
}

/* Any context.  The kernel calls it with preemption off. */
static int dfr_enter_kprobe(struct kprobe *kprobe, struct pt_regs *regs)
{
	struct dfr_point *point = READ_ONCE(*dfr_point_slot(kprobe));
	struct dfr_cpu *cpu = this_cpu_read(dfr_this_cpu);
	void *stack = __builtin_frame_address(0);
	struct dfr_frame *frame;
	struct context *c;
	unsigned long ip;

	if (unlikely(!point || !cpu || cpu->frame->outer ||
		     dfr_stack_is_low(stack) ||
		     atomic_read(session_state()) != STAP_SESSION_RUNNING))
		return dfr_enter_kprobe_slow(kprobe, regs);
	frame = cpu->frames;
	dfr_frame_enter(cpu, frame, stack);
	frame->point = point;
	c = &frame->context;
	/* What the handler reads before dfr_hit_begin() has set the rest. */
	c->locked = 0;
	c->nesting = -1;
	dfr_fill_budget(c);
	c->aborted = 0;
	c->probe_point = point->pp;
	c->probe_type = stp_probe_type_kprobe;
	c->kregs = regs;
	dfr_context_forget(c);
	/* A breakpoint leaves the address of the byte after it. */
	ip = REG_IP(regs);
	SET_REG_IP(regs, (unsigned long)kprobe->addr);
	point->handler(c);
	SET_REG_IP(regs, ip);
	dfr_frame_leave(frame);
	return 0;
}

#endif
