// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * User backtraces.  The stock unwinder does the work, so the frames are the ones
 * that it finds inline; wrap/unwind.c has it read the record's copy of the stack.
 */
#ifndef DFR_REPLAY_USER_STACK_C
#define DFR_REPLAY_USER_STACK_C

#include "deferred/base/frame.h"
#include "deferred/loss/accounts.h"
#include "deferred/record/tape.h"
#include "deferred/record/user_stack.h"
#include "deferred/record/view.h"
#include "frame_names.c"
#include "unwind_rules.c"

/* In a handler.  NULL unless it is a body that is unwinding a user stack. */
static __maybe_unused struct dfr_unwinding *dfr_unwinding(void)
{
#ifdef DFR_USER_STACKS
	const struct dfr_replay *replay = dfr_running_body();

	return replay ? replay->unwinding : NULL;
#else
	return NULL;
#endif
}

static __maybe_unused bool dfr_copy_is_compat(void)
{
	return dfr_unwinding()->stack->process & DFR_PROCESS_COMPAT;
}

static __maybe_unused bool dfr_copy_ran_out(void)
{
	const struct dfr_unwinding *unwinding = dfr_unwinding();

	return unwinding && unwinding->cut;
}

static __maybe_unused int dfr_read_copy(u64 *value, size_t size, void *address)
{
	return dfr_read_stack(dfr_unwinding(), value, size,
			      (unsigned long)address);
}

#ifdef STP_NEED_UNWIND_DATA
static void dfr_print_user_frames(struct context *c, struct dfr_text *to,
				  int flags)
{
	struct unwind_frame_info *info = &c->uwcontext_user.info;
	struct dfr_unwinding *unwinding = c->dfr_body->unwinding;
	struct pt_regs regs;
	unsigned long pc;
	int depth = 0;

	memcpy(&regs, unwinding->stack->regs, sizeof(regs));
	arch_unw_init_frame_info(info, &regs, 0);
	pc = REG_IP((&regs));
	do {
		dfr_add_frame(c, to, unwinding->stack->process, pc, flags);
		if (++depth == MAXBACKTRACE || !dfr_unwind_step(c, unwinding))
			return;
		unwinding->cut = unwinding->read_failed = false;
		pc = UNW_PC(info);
	} while (pc && pc <= TASK_SIZE_MAX - sizeof(long));
}

/* Body.  Prints if text is NULL.  flags are the stock _STP_SYM ones. */
static inline void dfr_print_user_stack(struct context *c,
					const struct dfr_entry *entry,
					char *text, int flags)
{
	struct dfr_unwinding unwinding = {};
	struct dfr_text to = { text };
	bool named = flags & _STP_SYM_SYMBOL;

	if (!entry)
		return;
	if (!entry->size) {
		if (named) {
			dfr_add_string(&to, "<no user backtrace at ");
			dfr_add_string(&to, c->probe_point);
		}
		dfr_add_string(&to, named ? ">\n" : "\n");
		return;
	}
	unwinding.stack = (const void *)entry->data;
	c->dfr_body->unwinding = &unwinding;
	dfr_print_user_frames(c, &to, flags);
	c->dfr_body->unwinding = NULL;
	if (!unwinding.cut)
		return;
	dfr_add_string(&to, named ? " (cut)\n" : "(cut) ");
	atomic_long_inc(&dfr_cut_stacks);
}
#endif

#endif
