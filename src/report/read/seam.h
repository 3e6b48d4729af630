/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Tells where one stack ends, when the next follows with nothing between. */
#ifndef REPORT_SEAM_H
#define REPORT_SEAM_H

#include "report/events/frame.h"

enum seam {
	SEAM_CALLER,   /* the frame goes on with the stack */
	SEAM_NOISE,    /* the unwinder's doing: leave the frame out */
	SEAM_REPLACES, /* it says more about the last frame */
	SEAM_NEW,      /* it is the innermost frame of another stack */
};

/*
 * frames is the stack so far, innermost first, and not empty.  returning means
 * that its first frame was "Returning from".
 */
enum seam seam_between(const GPtrArray *frames, bool returning,
		       const struct frame *next);

#endif
