// SPDX-License-Identifier: GPL-2.0-or-later
/* Stands in for the stock file, which the overlay links as stock-NAME. */
#ifdef STAP_DEFERRED
#include <linux/kprobes.h>
static int dfr_register_kprobe(struct kprobe *kprobe);
static int dfr_register_kretprobe(struct kretprobe *probe);
#define enter_kprobe_probe dfr_enter_kprobe
#define register_kprobe dfr_register_kprobe
#define register_kretprobe dfr_register_kretprobe
#include "stock-kprobes.c"
#undef enter_kprobe_probe
#undef register_kprobe
#undef register_kretprobe
#include "deferred/loss/kprobe_misses.c"
#include "deferred/entry/kprobe.c"
#include "deferred/entry/kretprobe.c"
#else
#include "stock-kprobes.c"
#endif
