// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Keeps a module's symbols until the hits that may name them have run.  The
 * kernel tells of a module after its init function has returned and before that
 * text is freed, and again after its exit function and before the rest is.  Both
 * times, no later hit can come from the code in question.  Process context.
 */
#ifndef DFR_SESSION_MODULES_C
#define DFR_SESSION_MODULES_C

#include <linux/module.h>
#include <linux/notifier.h>

#include "deferred/base/clock.h"
#include "deferred/base/settings.c"
#include "deferred/queue/barrier.c"
#include "deferred/record/departed.h"

/* Linux 6.4 replaced a module's two layouts with an array. */
static void dfr_note_module(const struct module *module, bool init_only)
{
	u64 now = dfr_clock();

#ifdef for_each_mod_mem_type
	for_each_mod_mem_type(type)
		if (!init_only || mod_mem_type_is_init(type))
			dfr_note_departed(module->name, module->mem[type].base,
					  module->mem[type].size, now);
#else
	dfr_note_departed(module->name, module->init_layout.base,
			  module->init_layout.size, now);
	if (!init_only)
		dfr_note_departed(module->name, module->core_layout.base,
				  module->core_layout.size, now);
#endif
}

static int dfr_on_module(struct notifier_block *block, unsigned long state,
			 void *module)
{
	if ((state == MODULE_STATE_LIVE || state == MODULE_STATE_GOING) &&
	    !dfr_await_bodies(deferred_unload_timeout_ms)) {
		dfr_note_module(module, state == MODULE_STATE_LIVE);
		/* Outlasts a body that has just found the module still there. */
		synchronize_rcu();
	}
	return NOTIFY_DONE;
}

static struct notifier_block dfr_module_notifier = {
	.notifier_call = dfr_on_module,
	/* The stock notifier, at 0, forgets the module's addresses. */
	.priority = 1,
};

static bool dfr_modules_watched;

static void dfr_modules_watch(void)
{
	dfr_modules_watched = !register_module_notifier(&dfr_module_notifier);
}

/* Waits for the calls that are under way. */
static void dfr_modules_unwatch(void)
{
	if (dfr_modules_watched)
		unregister_module_notifier(&dfr_module_notifier);
	dfr_modules_watched = false;
}

#endif
