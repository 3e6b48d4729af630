/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What we use of the kernel, under the names that it has had since Linux 5.10. */
#ifndef DFR_COMPAT_KERNEL_H
#define DFR_COMPAT_KERNEL_H

#include <linux/irq_work.h>
#include <linux/kprobes.h>
#include <linux/magic.h>
#include <linux/sched/isolation.h>
#include <linux/sched/mm.h>
#include <linux/version.h>

#if LINUX_VERSION_CODE < KERNEL_VERSION(5, 10, 0)
#error "deferred probes need Linux 5.10 or later"
#endif

#if __has_include(<linux/hex.h>)
#include <linux/hex.h>
#endif

#ifndef FUSE_SUPER_MAGIC
#define FUSE_SUPER_MAGIC 0x65735546
#endif

#ifndef IRQ_WORK_INIT_HARD
#define IRQ_WORK_INIT_HARD(function)                                 \
	((struct irq_work){ .flags = ATOMIC_INIT(IRQ_WORK_HARD_IRQ), \
			    .func = (function) })
#endif

#if !defined(STAPCONF_GET_KRETPROBE) && !defined(get_kretprobe)
#define get_kretprobe(instance) ((instance)->rp)
#endif

/* Distributions carried the new names back, so the driver looks at the header. */
#ifdef DEFERRED_OLD_HOUSEKEEPING
#define HK_TYPE_DOMAIN HK_FLAG_DOMAIN
#define HK_TYPE_WQ HK_FLAG_WQ
#endif

/* The worker then tears an address space down itself, which takes it longer. */
#if LINUX_VERSION_CODE < KERNEL_VERSION(6, 0, 0)
#define mmput_async mmput
#endif

#endif
