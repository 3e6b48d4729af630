/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What a record holds of a kernel stack. */
#ifndef DFR_RECORD_KERNEL_STACK_H
#define DFR_RECORD_KERNEL_STACK_H

#include <linux/types.h>

/* Up to MAXBACKTRACE exact frames, and as many inexact ones after them. */
#define DFR_MAX_FRAMES (2 * MAXBACKTRACE)

struct dfr_stack {
	unsigned long returning_from; /* in a return probe, or 0 */
	u16 count;
	u16 on_first_stack; /* frames up to the one that switched stacks */
	unsigned long pcs[];
} __packed __aligned(4);

#endif
