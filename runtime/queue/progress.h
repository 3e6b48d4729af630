/* SPDX-License-Identifier: GPL-2.0-or-later */
/* How far the workers have got, for those who keep things for queued hits. */
#ifndef DFR_QUEUE_PROGRESS_H
#define DFR_QUEUE_PROGRESS_H

#include "deferred/base/cpu.h"
#include "deferred/ring/ring.h"

/* No queued record has an earlier stamp.  U64_MAX if none is queued. */
static u64 dfr_oldest_queued(void)
{
	u64 oldest = U64_MAX;
	struct dfr_cpu *cpu;
	int i, lane;

	dfr_for_each_cpu(cpu, i) {
		for (lane = 0; lane < DFR_LANES; lane++) {
			struct dfr_ring *ring = &cpu->lanes[lane];

			if (dfr_ring_head(ring) !=
			    smp_load_acquire(&ring->tail))
				oldest = min(oldest,
					     READ_ONCE(ring->tail_stamp));
		}
	}
	return oldest;
}

/* Whether no record up to this stamp can still be queued. */
static bool dfr_bodies_done(u64 until)
{
	u64 oldest = dfr_oldest_queued();

	return oldest == U64_MAX || oldest > until;
}

#endif
