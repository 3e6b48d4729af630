// SPDX-License-Identifier: GPL-2.0-or-later
/* Functions that nothing calls, to give a script many probe points. */
#include <linux/module.h>

#define POINT(n)                                           \
	static __used size_t bench_point_##n(size_t count) \
	{                                                  \
		return count + 1##n;                       \
	}

/* clang-format off */
#define NINE(each, n) each(n##1) each(n##2) each(n##3) each(n##4) each(n##5) \
	each(n##6) each(n##7) each(n##8) each(n##9)
#define TEN(n) POINT(n##0) POINT(n##1) POINT(n##2) POINT(n##3) POINT(n##4) \
	POINT(n##5) POINT(n##6) POINT(n##7) POINT(n##8) POINT(n##9)
#define HUNDRED(n) TEN(n##0) TEN(n##1) TEN(n##2) TEN(n##3) TEN(n##4) \
	TEN(n##5) TEN(n##6) TEN(n##7) TEN(n##8) TEN(n##9)
#define THOUSAND(n) HUNDRED(n##0) HUNDRED(n##1) HUNDRED(n##2) HUNDRED(n##3) \
	HUNDRED(n##4) HUNDRED(n##5) HUNDRED(n##6) HUNDRED(n##7) HUNDRED(n##8) \
	HUNDRED(n##9)

/* bench_point_0001 to bench_point_9999 */
NINE(POINT, 000)
NINE(TEN, 00)
NINE(HUNDRED, 0)
NINE(THOUSAND, )

MODULE_DESCRIPTION("Idle probe points, for the benchmarks");
MODULE_LICENSE("GPL");
/* clang-format on */
