// SPDX-License-Identifier: GPL-2.0-or-later
/* Stands in for the stock file: probes on programs. */
#pragma GCC diagnostic push
#ifdef DEFERRED_FIX_UPROBES
#include "deferred/stap/compat/uprobes.h"
/* Kernels this new are built with -Wextra, which the stock file fails. */
#pragma GCC diagnostic ignored "-Wempty-body"
#endif
#include "stock-uprobes-inode.c"
#pragma GCC diagnostic pop
