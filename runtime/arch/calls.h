/* SPDX-License-Identifier: GPL-2.0-or-later */
/* How a program's functions are called and return.  Process context. */
#ifndef DFR_ARCH_CALLS_H
#define DFR_ARCH_CALLS_H

#ifdef CONFIG_X86_64
#include "x86_64_calls.h"
#elif defined(CONFIG_ARM64)
#include "arm64_calls.h"
#else
#error "a return probe on a program can be deferred on x86-64 and arm64 only"
#endif

#endif
