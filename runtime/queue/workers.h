/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The readers of the rings: one, or one for each CPU. */
#ifndef DFR_QUEUE_WORKERS_H
#define DFR_QUEUE_WORKERS_H

#include <linux/completion.h>
#include <linux/hrtimer.h>
#include <linux/workqueue.h>

#include "deferred/ring/merge.h"

/* An address space that had a page not come in time. */
struct dfr_late_miss {
	const struct mm_struct *mm; /* only ever compared */
	u64 stamp;		    /* when the wait ended */
};

/* See replay/watchdog.c. */
struct dfr_watchdog {
	struct hrtimer timer;
	bool armed;
	struct context *context; /* while a body runs */
	unsigned int ticks;	 /* that have found this body running */
};

struct dfr_worker {
	struct delayed_work work;
	struct dfr_merge merge;
	int home; /* the CPU that it runs on, and whose relay buffer it fills */
	int first_home; /* where it returns, after hotplug has moved it */
	int called;	/* by a hit, while it slept */
	bool unfinished;
	unsigned long last_round; /* jiffies */
	struct completion drained;
	struct dfr_watchdog watchdog;
	struct dfr_unwind_rules *rules; /* see replay/unwind_rules.c */
	struct dfr_frame_name *names;	/* see replay/frame_names.c */
	struct dfr_encoder *encoder;	/* see sink/encoder.c */

	/* Waiting for the reader. */
	bool waiting; /* at exit, since relay_moved */
	size_t relay_consumed;
	unsigned long relay_moved; /* jiffies */
	int output_cpu;		   /* whose relay buffer it filled last, */
	size_t output_end;	   /* and up to which sub-buffer */

	struct dfr_late_miss late_misses[8];
	unsigned int late_miss_count;

	/* The flight recorder: a stamp, or zero while writers may overwrite. */
	atomic64_t dump_until;

	unsigned long runs, bodies;
	u32 largest_payload;
	u64 lag_sum, lag_max; /* clock ticks */
};

static struct dfr_worker *dfr_workers;
static unsigned int dfr_worker_count;
static struct workqueue_struct *dfr_queue;

#endif
