// SPDX-License-Identifier: GPL-2.0-or-later
/* Stands in for the stock file, which the overlay links as stock-NAME. */
#include "stock-kprobes.c"
#ifdef STAP_DEFERRED
#include "deferred/kprobe_misses.c"
#endif
