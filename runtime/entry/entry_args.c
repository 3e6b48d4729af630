// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Keeps a call's arguments for its return probe, in the kretprobe's own
 * instance, after whatever stap keeps there.  tapsets/entry_args.stp includes
 * this, so only scripts that use it pay.
 */
#ifndef DFR_ENTRY_ENTRY_ARGS_C
#define DFR_ENTRY_ENTRY_ARGS_C

#include <linux/kprobes.h>
#include <linux/ptrace.h>

#define DFR_ENTRY_ARGS 6

static kretprobe_handler_t dfr_stock_entry_handler;

/* NULL once the probe is being removed. */
static inline unsigned long *dfr_entry_args(struct kretprobe_instance *instance)
{
	const struct kretprobe *probe = get_kretprobe(instance);

	if (!probe)
		return NULL;
	return (unsigned long *)(instance->data + probe->data_size) -
	       DFR_ENTRY_ARGS;
}

/* Any context. */
static int dfr_save_args(struct kretprobe_instance *instance,
			 struct pt_regs *regs)
{
	unsigned long *args = dfr_entry_args(instance);
	unsigned int i;

	for (i = 0; args && i < DFR_ENTRY_ARGS; i++)
		args[i] = regs_get_kernel_argument(regs, i);
	return 0;
}

static int dfr_save_args_first(struct kretprobe_instance *instance,
			       struct pt_regs *regs)
{
	dfr_save_args(instance, regs);
	return dfr_stock_entry_handler(instance, regs);
}

/* The stock code may offer one kretprobe again, after a failure or a refresh. */
static inline int dfr_register_kretprobe(struct kretprobe *probe)
{
	kretprobe_handler_t handler = probe->entry_handler;

	if (handler != dfr_save_args && handler != dfr_save_args_first) {
		if (handler)
			dfr_stock_entry_handler = handler;
		probe->entry_handler =
			handler ? dfr_save_args_first : dfr_save_args;
		probe->data_size += DFR_ENTRY_ARGS * sizeof(long);
	}
	return register_kretprobe(probe);
}

#define register_kretprobe dfr_register_kretprobe

#endif
