// SPDX-License-Identifier: GPL-2.0-or-later
/* Stands in for the stock file: the callbacks that follow each mmap(). */
#if defined(DEFERRED_FIX_LONG_PATHS) && !defined(DFR_WRAP_VMA_C)
#define DFR_WRAP_VMA_C
#include "deferred/stap/compat/long_paths.h"
#include "sym.h"
#include "stp_string.c"
#include "task_finder_vma.c"
#pragma push_macro("strcmp")
#undef strcmp
#define strcmp dfr_compare_paths
#include "stock-vma.c"
#pragma pop_macro("strcmp")
#else
#include "stock-vma.c"
#endif
