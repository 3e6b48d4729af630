/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * SystemTap 5.6 merges the handlers of one probe point into one function.  An
 * inline half needs a point and a context of its own, so refuse to compile one
 * that was merged.
 *
 * Only a merged handler has the local below.  The wrapper of
 * common_probe_context.h gave it an alignment that no other local has, and the
 * call that starts each half tests for that.
 */
#ifndef DFR_COMPAT_MERGED_H
#define DFR_COMPAT_MERGED_H

#undef l___combined_probe_error__

/* The name also heads the function's definition, where "struct" follows it. */
#define function___global___dfr_hit__overload_0(argument) \
	function___global___dfr_hit__overload_0(DFR_UNMERGED_##argument)
#define DFR_UNMERGED_struct struct

/* clang-format off */
#define DFR_UNMERGED_c ({						\
	_Static_assert(__alignof__(*l) < DFR_MERGED_ALIGN,		\
		       "this SystemTap merged a deferred probe with another on the same point; join the two handlers, or keep them apart with a condition: probe POINT.deferred if (1)"); \
	c;								\
})
/* clang-format on */

#endif
