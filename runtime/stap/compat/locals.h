/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * stap keeps a handler's locals in the context, behind the pointer l, so the compiler
 * must store every temporary.  If a half's are few, it moves them to its stack as it
 * starts.  From there the compiler puts them in registers.
 */
#ifndef DFR_COMPAT_LOCALS_H
#define DFR_COMPAT_LOCALS_H

#include "merged.h"

#if __has_attribute(uninitialized)
#define DFR_UNCLEARED __attribute__((uninitialized))
#else
#define DFR_UNCLEARED
#endif

/* At the top of each handler.  The compiler can follow a local where it loses the frame. */
#define DFR_HANDLER_LOCALS \
	long dfr_locals[32] __maybe_unused DFR_UNCLEARED; \
	bool dfr_is_over __maybe_unused = false

/* Anywhere else. */
enum {
	dfr_is_over
};

/* Each name also heads the function's definition, where "struct" follows it. */
#define function___global___dfr_hit__overload_0(argument) \
	function___global___dfr_hit__overload_0(DFR_FIRST_##argument)
#define function___global___dfr_next__overload_0(argument) \
	function___global___dfr_next__overload_0(DFR_LAST_##argument)
#define DFR_FIRST_struct struct
#define DFR_LAST_struct struct
#define DFR_LAST_c (dfr_is_over = dfr_reject(c), c)

/* clang-format off */
#define DFR_FIRST_c ({							\
	DFR_REFUSE_MERGED(l);						\
	if (sizeof(*l) <= sizeof(dfr_locals)) {				\
		*(typeof(*l) *)dfr_locals = *l;				\
		l = (void *)dfr_locals;					\
	}								\
	c;								\
})
/* clang-format on */

#endif
