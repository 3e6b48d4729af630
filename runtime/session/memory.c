// SPDX-License-Identifier: GPL-2.0-or-later
/* Everything is allocated before the first hit, and freed after the last. */
#ifndef DFR_SESSION_MEMORY_C
#define DFR_SESSION_MEMORY_C

#include "deferred/base/cpu.h"
#include "deferred/base/frame.h"
#include "deferred/base/point.h"
#include "deferred/base/settings.c"
#include "deferred/loss/accounts.h"
#include "deferred/queue/wake.c"
#include "alloc.h"
#include "threads.c"

#define DFR_NESTED_LANE_SIZE (2 * roundup_pow_of_two(DEFERRED_MAXRECORD))
#define DFR_TICK_LANE_SIZE (256 * 1024)

static int dfr_lane_alloc(struct dfr_cpu *cpu, enum dfr_lane lane, u32 size)
{
	u8 *data = dfr_alloc(1, size + DEFERRED_MAXRECORD + DFR_RING_OVERHEAD,
			     cpu->number);

	dfr_ring_init(&cpu->lanes[lane], data, size);
	return data ? 0 : -ENOMEM;
}

static int dfr_frames_alloc(struct dfr_cpu *cpu)
{
	int i;

	/* Of the last frame, which ends the list, only the links are used. */
	cpu->frames = dfr_alloc(1,
				DFR_FRAMES * sizeof(struct dfr_frame) +
					offsetof(struct dfr_frame, record),
				cpu->number);
	if (!cpu->frames)
		return -ENOMEM;
	for (i = 0; i < DFR_FRAMES; i++) {
		struct dfr_frame *frame = &cpu->frames[i];

		frame->inner = frame + 1;
		frame->inner->outer = frame;
		frame->cpu = cpu;
		frame->context.dfr_half = frame;
		frame->context.dfr_unmetered = !dfr_metering;
		frame->context.nesting = -1;
		frame->tee = dfr_alloc(1, sizeof(*frame->tee), cpu->number);
		if (!frame->tee)
			return -ENOMEM;
	}
	cpu->frame = cpu->frames;
	return 0;
}

/* A CPU that is offline now gets accounts alone, as it has no stock context. */
static int dfr_cpu_alloc(int slot, bool ticks)
{
	int number = slot == DFR_ANY_CPU ? -1 : slot;
	struct dfr_cpu *cpu = dfr_alloc(1, sizeof(*cpu), number);

	if (!cpu)
		return -ENOMEM;
	dfr_cpus[slot] = cpu;
	cpu->number = number;
	cpu->wake = IRQ_WORK_INIT_HARD(dfr_wake_now);
	cpu->attention = dfr_recorder ? DFR_NOTICED : DFR_ASLEEP;
	cpu->accounts =
		dfr_alloc(dfr_point_count, sizeof(*cpu->accounts), number);
	if (!cpu->accounts)
		return -ENOMEM;
	if (number < 0 || !per_cpu(contexts, number))
		return 0;
	if (dfr_frames_alloc(cpu) ||
	    dfr_lane_alloc(cpu, DFR_LANE_MAIN, dfr_ring_size) ||
	    dfr_lane_alloc(cpu, DFR_LANE_NESTED, DFR_NESTED_LANE_SIZE) ||
	    (ticks && dfr_lane_alloc(cpu, DFR_LANE_TICKS, DFR_TICK_LANE_SIZE)))
		return -ENOMEM;
	return 0;
}

static void dfr_cpu_free(struct dfr_cpu *cpu)
{
	int i;

	for (i = 0; i < DFR_LANES; i++)
		dfr_free(cpu->lanes[i].data);
	for (i = 0; cpu->frames && i < DFR_FRAMES; i++)
		dfr_free(cpu->frames[i].tee);
	dfr_free(cpu->frames);
	dfr_free(cpu->accounts);
	dfr_free(cpu);
}

/* On failure, dfr_memory_free() takes back what there is. */
static int dfr_memory_alloc(bool ticks)
{
	int cpu;

	dfr_cpus = dfr_alloc(DFR_ANY_CPU + 1, sizeof(*dfr_cpus), -1);
	if (!dfr_cpus)
		return -ENOMEM;
	for_each_cpu(cpu, cpu_present_mask)
		if (dfr_cpu_alloc(cpu, ticks))
			return -ENOMEM;
	return dfr_cpu_alloc(DFR_ANY_CPU, false) ?: dfr_workers_alloc();
}

static void dfr_memory_free(void)
{
	struct dfr_cpu **cpus = dfr_cpus;
	unsigned int i;

	dfr_threads_stop();
	/* The transport outlives us, and its flushes look at dfr_cpus. */
	WRITE_ONCE(dfr_cpus, NULL);
	synchronize_rcu();
	for (i = 0; cpus && i <= nr_cpu_ids; i++)
		if (cpus[i])
			dfr_cpu_free(cpus[i]);
	dfr_free(cpus);
	dfr_workers_free();
}

#endif
