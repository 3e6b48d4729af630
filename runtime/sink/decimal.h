/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A compiled printf first asks how long each number will be, and the stock answer
 * formats it to find out.  A plain decimal's length follows from its bits.
 */
#ifndef DFR_SINK_DECIMAL_H
#define DFR_SINK_DECIMAL_H

#include <linux/bitops.h>
#include <linux/kernel.h>

static inline int dfr_decimal_digits(u64 value)
{
	static const u64 powers[] = {
		1ULL,
		10ULL,
		100ULL,
		1000ULL,
		10000ULL,
		100000ULL,
		1000000ULL,
		10000000ULL,
		100000000ULL,
		1000000000ULL,
		10000000000ULL,
		100000000000ULL,
		1000000000000ULL,
		10000000000000ULL,
		100000000000000ULL,
		1000000000000000ULL,
		10000000000000000ULL,
		100000000000000000ULL,
		1000000000000000000ULL,
		10000000000000000000ULL,
	};
	/* 1233 / 4096 is just below log10(2), so this may be one short. */
	int digits = fls64(value | 1) * 1233 >> 12;

	return digits + ((value | 1) >= powers[digits]);
}

/* Gives what number_size() does.  Any context. */
static inline int dfr_number_size(u64 value, int base, int width, int precision,
				  enum print_flag flags)
{
	bool negative = (flags & STP_SIGN) && (s64)value < 0;

	if (base != 10 || (flags & (STP_PLUS | STP_SPACE)))
		return number_size(value, base, width, precision, flags);
	return max(width, negative + max(precision,
					 dfr_decimal_digits(negative ? -value :
								       value)));
}

#endif
