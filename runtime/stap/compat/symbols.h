/* SPDX-License-Identifier: GPL-2.0-or-later */
/* _stp_snprint_addr() gained the context as an argument in SystemTap 5. */
#ifndef DFR_COMPAT_SYMBOLS_H
#define DFR_COMPAT_SYMBOLS_H

#include "signature.h"

typedef int dfr_addr_fn(char *, size_t, unsigned long, int,
			struct task_struct *);
typedef int dfr_addr_context_fn(char *, size_t, unsigned long, int,
				struct task_struct *, struct context *);

/*
 * Names an address in text, or in the print buffer if text is NULL.  task is NULL
 * for the kernel's.
 */
static inline void dfr_snprint_addr(struct context *c, char *text, size_t room,
				    unsigned long address, int flags,
				    struct task_struct *task)
{
	dfr_addr_fn *plain = DFR_IF_TYPE(_stp_snprint_addr, dfr_addr_fn);
	dfr_addr_context_fn *with_context =
		DFR_IF_TYPE(_stp_snprint_addr, dfr_addr_context_fn);

	BUILD_BUG_ON(!__same_type(_stp_snprint_addr, *plain) &&
		     !__same_type(_stp_snprint_addr, *with_context));
	if (plain)
		plain(text, room, address, flags, task);
	else
		with_context(text, room, address, flags, task, c);
}

#endif
