/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * What waits for a return probe in the kernel's own memory for the call: first
 * whatever stap keeps there, then the numbers that @entry() gives, then the
 * arguments if the script uses deferred_entry_arg().
 */
#ifndef DFR_CAPTURE_ENTRY_VALUES_H
#define DFR_CAPTURE_ENTRY_VALUES_H

#include <linux/kprobes.h>

#include "deferred/base/point.h"
#include "deferred/record/shape.h"
#include "deferred/record/tape.h"

/* tapsets/entry_args.stp asks for them. */
#ifdef DFR_KEEPS_ARGS
#define DFR_ENTRY_ARGS 6
#else
#define DFR_ENTRY_ARGS 0
#endif

/* Inline half, on either side of the call. */
static __always_inline s64 *dfr_entry_numbers(struct context *c)
{
	return (s64 *)(c->ips.krp.pi->data +
		       dfr_frame_of(c)->point->entry_offset);
}

/* NULL once the probe is being removed. */
static inline unsigned long *dfr_entry_args(struct kretprobe_instance *instance)
{
	const struct kretprobe *probe = get_kretprobe(instance);

	if (!probe)
		return NULL;
	return (unsigned long *)(instance->data + probe->data_size) -
	       DFR_ENTRY_ARGS;
}

DFR_INLINE(save_number);
DFR_INLINE(saved_number);

#endif
