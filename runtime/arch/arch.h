/* SPDX-License-Identifier: GPL-2.0-or-later */
/* All that depends on the architecture comes through here. */
#ifndef DFR_ARCH_H
#define DFR_ARCH_H

#ifdef CONFIG_X86_64
#include "x86_64.h"
#else
#include "generic.h"
#endif

#endif
