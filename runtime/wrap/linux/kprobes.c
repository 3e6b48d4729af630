// SPDX-License-Identifier: GPL-2.0-or-later
/* Stands in for the stock file, which the overlay links as stock-NAME. */
#ifdef STAP_DEFERRED
#define enter_kprobe_probe dfr_enter_kprobe
#include "stock-kprobes.c"
#undef enter_kprobe_probe
#include "deferred/loss/kprobe_misses.c"
#include "deferred/entry/kprobe.c"
#else
#include "stock-kprobes.c"
#endif
