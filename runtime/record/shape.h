/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Generated tapsets include this, ahead of the rest of the runtime. */
#ifndef DFR_RECORD_SHAPE_H
#define DFR_RECORD_SHAPE_H

#include <linux/types.h>

/* What the translator knows of one inline half's records. */
struct dfr_shape {
	u32 size; /* of the fields at fixed offsets; the tape follows them */
	u32 body; /* N of the probe named __dfr_body_N */
	bool mm;  /* the first field is the address space of the hit */
};

/*
 * Declares the C form of a tapset function ahead of stap.  Inlined, with
 * constant arguments, next to nothing is left of the call.
 */
#define DFR_INLINE(name)                                      \
	static __always_inline __maybe_unused void            \
		function___global___dfr_##name##__overload_0( \
			struct context *c)

#endif
