/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The tapset kretprobe.stp reads a member of a return probe's instance that Linux
 * 5.11 removed.  Its function gets a view that has the member instead.
 */
#ifndef DFR_COMPAT_ENTRY_DATA_H
#define DFR_COMPAT_ENTRY_DATA_H

#include <linux/kprobes.h>

struct dfr_instance_view {
	const struct kretprobe *rp;
	char *data;
};

/* NULL if there is no instance, or its probe is being removed. */
static inline const struct dfr_instance_view *
dfr_view_instance(struct dfr_instance_view *view,
		  struct kretprobe_instance *instance)
{
	view->rp = instance ? get_kretprobe(instance) : NULL;
	view->data = view->rp ? instance->data : NULL;
	return view->rp ? view : NULL;
}

/* The first word tells the function's definition from a call of it. */
#define _kretprobe_data(first, ...) \
	DFR_DATA_EXPAND(DFR_DATA_##first, __VA_ARGS__)
#define DFR_DATA_EXPAND(...) DFR_DATA_APPLY(__VA_ARGS__)
#define DFR_DATA_APPLY(form, ...) form(__VA_ARGS__)
#define DFR_DATA_struct DFR_DATA_DEFINE,
#define DFR_DATA_CONTEXT DFR_DATA_CALL, CONTEXT
#define DFR_DATA_DEFINE(unused, ...) \
	dfr_kretprobe_data(const struct dfr_instance_view *pi, __VA_ARGS__)
#define DFR_DATA_CALL(instance, ...)                                        \
	dfr_kretprobe_data(                                                 \
		dfr_view_instance(&(struct dfr_instance_view){}, instance), \
		__VA_ARGS__)

#endif
