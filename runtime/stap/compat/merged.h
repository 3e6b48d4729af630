/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * SystemTap 5.6 merges the handlers of one probe point into one function, and an
 * inline half needs a point and a context of its own.  So the translator gives each
 * a condition that is always true, DFR_APART, which pp() must not show.
 */
#ifndef DFR_COMPAT_MERGED_H
#define DFR_COMPAT_MERGED_H

#ifdef DFR_APART
/* Process context.  A copy to free, or NULL if the name will do as it is. */
static char *dfr_plain_name(const char *pp)
{
	const char *condition = strstr(pp, DFR_APART);

	return condition ? kmemdup_nul(pp, condition - pp,
				       GFP_KERNEL | __GFP_NOFAIL) :
			   NULL;
}
#else
#define dfr_plain_name(pp) NULL
#endif

/*
 * Should a half be merged all the same, refuse to compile it.  Only a merged handler
 * has the local below.  The wrapper of common_probe_context.h gave it an alignment
 * that no other local has, and the call that starts each half tests for that.
 */
/* clang-format off */
#define DFR_REFUSE_MERGED(locals)					\
	_Static_assert(__alignof__(*(locals)) < DFR_MERGED_ALIGN,	\
		       "this SystemTap merged a deferred probe with another on the same point; join the two handlers, or keep them apart with a condition: probe POINT.deferred if (1)")
/* clang-format on */

#endif
