/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The members of a context that depend on the script.  Any context. */
#ifndef DFR_COMPAT_CONTEXT_H
#define DFR_COMPAT_CONTEXT_H

/*
 * Clears what tapset functions leave in a context, as the stock entry code
 * does.  stap/hooks.h clears what only some scripts have.
 */
static __always_inline void dfr_context_forget(struct context *c)
{
	c->uregs = NULL;
	c->sregs = NULL;
	c->user_mode_p = 0;
	c->full_uregs_p = 0;
#ifdef STP_NEED_UNWIND_DATA
	c->uwcache_user.state = uwcache_uninitialized;
	c->uwcache_kernel.state = uwcache_uninitialized;
#endif
}

#endif
