// SPDX-License-Identifier: GPL-2.0-or-later
/* What the stock entry code does before and after a handler, for the worker. */
#ifndef DFR_REPLAY_HANDLER_C
#define DFR_REPLAY_HANDLER_C

#include "deferred/base/manifest.h"
#include "deferred/base/point.h"
#include "deferred/base/settings.c"
#include "deferred/stap/compat/context.h"
#include "deferred/stap/compat/statement.h"

static __always_inline void dfr_context_reset(struct context *c,
					      const struct dfr_point *point)
{
	c->aborted = 0;
	c->locked = 0;
	dfr_set_statement(c, NULL);
	c->last_error = NULL;
	c->nesting = -1;
	c->kregs = NULL;
	dfr_context_forget(c);
	c->probe_point = point->pp;
	c->probe_name = point->pp;
	c->probe_type = point->type;
	memset(&c->ips, 0, sizeof(c->ips));
#ifndef STAP_SUPPRESS_TIME_LIMITS_ENABLE
	c->actionremaining = DEFERRED_MAXACTION;
#endif
}

static noinline void dfr_report_error(struct context *c,
				      const struct dfr_point *point)
{
	const char *statement = dfr_last_statement(c);
	const char *place = dfr_locate(statement);
	/* Where the place is not the user's, that of the probe must do. */
	bool probe = point->role && (!place || place == statement);

	atomic_inc(error_count());
#ifndef DFR_SUPPRESS_HANDLER_ERRORS
	/* The lines before the error should reach the user before it does. */
	_stp_print_flush();
	_stp_softerror("%s%s%s%s%s", c->last_error, place ? " near " : "",
		       place ?: "", probe ? ", in the probe at " : "",
		       probe ? point->role->place : "");
	if (atomic_read(error_count()) > MAXERRORS) {
		atomic_set(session_state(), STAP_SESSION_ERROR);
		_stp_exit();
	}
#endif
}

#endif
