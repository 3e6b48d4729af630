/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * What the first and last calls of a half do in the handler itself, where they can see
 * stap's locals, and return.  Each macro also meets its function's definition, in which
 * "struct" stands for the argument.
 */
#ifndef DFR_STAP_HALF_H
#define DFR_STAP_HALF_H

#include "deferred/capture/hit.h"
#include "deferred/stap/compat/merged.h"

/* The locals have been declared; see compat/merged.h. */
#undef l___combined_probe_error__

#define function___global___dfr_hit__overload_0(argument) \
	function___global___dfr_hit__overload_0(DFR_HIT_##argument)
#define function___global___dfr_next__overload_0(argument) \
	function___global___dfr_next__overload_0(DFR_NEXT_##argument)
#define function___global___dfr_submit__overload_0(argument) \
	function___global___dfr_submit__overload_0(DFR_SUBMIT_##argument)
#define DFR_HIT_struct struct
#define DFR_NEXT_struct struct
#define DFR_SUBMIT_struct struct

#if __has_attribute(uninitialized)
#define DFR_UNCLEARED __attribute__((uninitialized))
#else
#define DFR_UNCLEARED
#endif

/* At the top of each handler. */
#define DFR_HALF_LOCALS                                   \
	long dfr_locals[32] __maybe_unused DFR_UNCLEARED; \
	u32 dfr_fixed_size __maybe_unused, dfr_traits __maybe_unused

/* clang-format off */

/*
 * stap keeps the locals in the context, behind l, so every temporary must be stored.
 * If they are few they move to the stack, and from there the compiler takes them into
 * registers.
 */
#define DFR_HIT_c ({							\
	__auto_type dfr_call =						\
		&DFR_LOCALS(c)->locals[c->nesting + 1].function___global___dfr_hit__overload_0; \
									\
	DFR_REFUSE_MERGED(l);						\
	dfr_fixed_size = dfr_call->l_size;				\
	dfr_traits = dfr_call->l_traits;				\
	if (sizeof(*l) <= sizeof(dfr_locals)) {				\
		*(typeof(*l) *)dfr_locals = *l;				\
		l = (void *)dfr_locals;					\
	}								\
	c;								\
})

/* At its end a handler sees to its locks, and to the conditions on its globals. */
#define DFR_MAY_RETURN (!ARRAY_SIZE(locks))

#define DFR_NEXT_c ({							\
	if (DFR_MAY_RETURN && dfr_reject(c))				\
		return;							\
	c;								\
})

#define DFR_SUBMIT_c ({							\
	if (dfr_submit(c, dfr_fixed_size, dfr_traits & DFR_PLAIN) &&	\
	    DFR_MAY_RETURN)						\
		return;							\
	c;								\
})
/* clang-format on */

#endif
