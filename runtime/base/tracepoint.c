// SPDX-License-Identifier: GPL-2.0-or-later
/* The runtime's own callbacks on tracepoints.  Process context. */
#ifndef DFR_BASE_TRACEPOINT_C
#define DFR_BASE_TRACEPOINT_C

#include <linux/tracepoint.h>

struct dfr_hook {
	const char *name;
	void *callback;
	struct tracepoint *tracepoint; /* while the callback is on it */
};

#ifdef CONFIG_TRACEPOINTS
/* The kernel exports few of its tracepoints by name. */
static void dfr_hook_if_named(struct tracepoint *tracepoint, void *data)
{
	struct dfr_hook *hook = data;

	if (!strcmp(tracepoint->name, hook->name))
		hook->tracepoint = tracepoint;
}

/* The callback runs before the script's probes on the same tracepoint. */
static int dfr_hook(struct dfr_hook *hook)
{
	int rc;

	for_each_kernel_tracepoint(dfr_hook_if_named, hook);
	if (!hook->tracepoint)
		return -ENOENT;
	rc = tracepoint_probe_register_prio(hook->tracepoint, hook->callback,
					    NULL, TRACEPOINT_DEFAULT_PRIO + 1);
	if (rc)
		hook->tracepoint = NULL;
	return rc;
}

/* Afterwards the callback runs nowhere. */
static void dfr_unhook(struct dfr_hook *hook)
{
	if (!hook->tracepoint)
		return;
	tracepoint_probe_unregister(hook->tracepoint, hook->callback, NULL);
	tracepoint_synchronize_unregister();
	hook->tracepoint = NULL;
}
#else
static int dfr_hook(struct dfr_hook *hook)
{
	return -ENOENT;
}

static void dfr_unhook(struct dfr_hook *hook)
{
}
#endif

#endif
