// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The switch in debugfs, kprobes/enabled, disarms every kprobe.  It knows nothing of
 * the points that ftrace enters in a kprobe's place, and tells nobody when it moves.
 *
 * So ftrace also calls us when the file is about to be written.  Only from then on do
 * hits look at the kernel's flag, so a session in which nobody writes pays nothing.
 */
#ifndef DFR_ENTRY_KPROBE_SWITCH_C
#define DFR_ENTRY_KPROBE_SWITCH_C

#include <linux/kallsyms.h>

#include "deferred/base/frame.h"
#include "deferred/base/point.h"
#include "deferred/capture/hit.h"

static const bool *dfr_switch_flag;
static unsigned long dfr_switch_writer; /* zero unless the flag was found too */
static bool dfr_switch_touched;

/* Process context.  Whether we can obey it, which takes CONFIG_KALLSYMS_ALL. */
static __maybe_unused bool dfr_find_switch(void)
{
	static bool looked;

	if (!IS_ENABLED(CONFIG_DEBUG_FS))
		return true;
	if (!looked) {
		looked = true;
		dfr_switch_flag =
			(void *)kallsyms_lookup_name("kprobes_all_disarmed");
		if (dfr_switch_flag)
			dfr_switch_writer =
				kallsyms_lookup_name("write_enabled_file_bool");
	}
	return dfr_switch_writer;
}

/* Any context. */
static __always_inline bool dfr_switch_is_off(void)
{
	return dfr_switch_flag && READ_ONCE(*dfr_switch_flag);
}

/* Any context.  Where IBT is on, ftrace's call is the second instruction. */
static __always_inline bool dfr_is_switch_writer(unsigned long ip)
{
	return ip - dfr_switch_writer <= 4;
}

/* In place of a half. */
static notrace void dfr_call_unless_off(struct context *c)
{
	if (!dfr_switch_is_off())
		dfr_frame_of(c)->point->when_on(c);
}

/* Any context. */
static notrace noinline __maybe_unused void dfr_mind_switch(void)
{
	unsigned int i;

	smp_store_mb(dfr_switch_touched, true); /* pairs with dfr_set_call() */
	for (i = 0; i < dfr_point_count; i++)
		WRITE_ONCE(dfr_points[i].at_call, dfr_call_unless_off);
}

/* Process context, before ftrace can reach the point. */
static __maybe_unused void dfr_set_call(struct dfr_point *point,
					void (*call)(struct context *c))
{
	point->when_on = call;
	/* Without the barrier we could undo dfr_mind_switch(), and not see it. */
	smp_store_mb(point->at_call, call);
	if (READ_ONCE(dfr_switch_touched))
		WRITE_ONCE(point->at_call, dfr_call_unless_off);
}

#endif
