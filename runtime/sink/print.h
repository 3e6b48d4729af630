/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Prints text that is ready, for a body. */
#ifndef DFR_SINK_PRINT_H
#define DFR_SINK_PRINT_H

#include <linux/string.h>

/* length is at most STP_BUFFER_SIZE. */
static inline void dfr_print_bytes(const char *bytes, size_t length)
{
	unsigned long flags;
	void *to;

	if (!_stp_print_trylock_irqsave(&flags))
		return;
	to = _stp_reserve_bytes(length);
	if (to)
		memcpy(to, bytes, length);
	_stp_print_unlock_irqrestore(&flags);
}

#endif
