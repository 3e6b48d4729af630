/* SPDX-License-Identifier: GPL-2.0-or-later */
/* How far the session has got.  Any context may look. */
#ifndef DFR_BASE_PHASE_H
#define DFR_BASE_PHASE_H

#include <linux/atomic.h>

static bool dfr_open;	   /* hits are taken */
static bool dfr_halted;	   /* a body called exit() */
static bool dfr_draining;  /* the session is ending */
static bool dfr_abandoned; /* and nobody reads its output */

static inline bool dfr_reader_attached(void)
{
	return atomic_read(&_stp_ctl_attached);
}

#endif
