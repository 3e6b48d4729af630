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
#include "deferred/queue/workers.h"
#include "deferred/replay/frame_names.c"
#include "deferred/replay/unwind_rules.c"
#include "deferred/replay/watchdog.c"
#include "deferred/replay/worker.c"
#include "deferred/ring/merge.h"
#include "deferred/sink/encoder.c"

#define DFR_NESTED_LANE_SIZE (2 * roundup_pow_of_two(DEFERRED_MAXRECORD))
#define DFR_TICK_LANE_SIZE (256 * 1024)

static void *dfr_alloc(size_t count, size_t size, int cpu)
{
	int node = cpu < 0 ? NUMA_NO_NODE : cpu_to_node(cpu);

	/* vmalloc() gives whole pages, so CPUs share no cache line. */
	return _stp_vzalloc_node(array_size(count, size), node);
}

static void dfr_free(void *memory)
{
	if (memory)
		_stp_vfree(memory);
}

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
	cpu->wake_later = IRQ_WORK_INIT_HARD(dfr_wake_later);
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

static int dfr_worker_init(struct dfr_worker *worker, int near,
			   unsigned int cpus)
{
	struct dfr_merge *merge = &worker->merge;

	INIT_DELAYED_WORK(&worker->work, dfr_work);
	init_completion(&worker->drained);
	dfr_watchdog_init(&worker->watchdog);
	worker->home = max(dfr_choose_home(near), 0);
	worker->first_home = worker->home;
	worker->output_cpu = worker->home;
	worker->last_round = jiffies;
	if (DFR_RULES_SIZE) {
		worker->rules = dfr_alloc(1, DFR_RULES_SIZE, -1);
		if (!worker->rules)
			return -ENOMEM;
	}
	if (DFR_NAMES_SIZE) {
		worker->names = dfr_alloc(1, DFR_NAMES_SIZE, -1);
		if (!worker->names)
			return -ENOMEM;
	}
	if (DFR_BINARY) {
		worker->encoder = dfr_alloc(1, sizeof(*worker->encoder), -1);
		if (!worker->encoder)
			return -ENOMEM;
	}
	merge->tags = dfr_tags;
	merge->sources =
		dfr_alloc(cpus * DFR_LANES, sizeof(*merge->sources), -1);
	merge->heap = dfr_alloc(cpus * DFR_LANES, sizeof(*merge->heap), -1);
	return merge->sources && merge->heap ? 0 : -ENOMEM;
}

static void dfr_worker_adopt(struct dfr_worker *worker, struct dfr_cpu *cpu)
{
	struct dfr_merge *merge = &worker->merge;
	int lane;

	cpu->worker = worker;
	for (lane = 0; lane < DFR_LANES; lane++)
		if (cpu->lanes[lane].data)
			merge->sources[merge->source_count++] =
				(struct dfr_source){
					.ring = &cpu->lanes[lane],
					.owner = cpu,
				};
}

/* A CPU's own worker stays on it if it may.  The rest take the allowed in turn. */
static int dfr_wanted_home(int cpu, int *turn)
{
	if (cpumask_test_cpu(cpu, &dfr_allowed_cpus))
		return cpu;
	*turn = max(dfr_choose_home(*turn + 1), 0);
	return *turn;
}

static int dfr_workers_alloc(void)
{
	unsigned int cpus = dfr_per_cpu_order ? 1 : nr_cpu_ids;
	struct dfr_cpu *cpu;
	int i, turn = -1;

	dfr_workers = dfr_alloc(dfr_per_cpu_order ? nr_cpu_ids : 1,
				sizeof(*dfr_workers), -1);
	dfr_queue = alloc_workqueue(
		"stap_deferred",
		WQ_CPU_INTENSIVE | (DEFERRED_NICE < 0 ? WQ_HIGHPRI : 0), 0);
	if (!dfr_workers || !dfr_queue)
		return -ENOMEM;
	dfr_for_each_cpu(cpu, i) {
		if (!cpu->frames)
			continue;
		if ((dfr_per_cpu_order || !dfr_worker_count) &&
		    dfr_worker_init(&dfr_workers[dfr_worker_count++],
				    dfr_wanted_home(i, &turn), cpus))
			return -ENOMEM;
		dfr_worker_adopt(&dfr_workers[dfr_worker_count - 1], cpu);
	}
	return 0;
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

	if (dfr_queue)
		destroy_workqueue(dfr_queue);
	dfr_queue = NULL;
	/* The transport outlives us, and its flushes look at dfr_cpus. */
	WRITE_ONCE(dfr_cpus, NULL);
	synchronize_rcu();
	for (i = 0; cpus && i <= nr_cpu_ids; i++)
		if (cpus[i])
			dfr_cpu_free(cpus[i]);
	dfr_free(cpus);
	for (i = 0; i < dfr_worker_count; i++) {
		dfr_free(dfr_workers[i].merge.sources);
		dfr_free(dfr_workers[i].merge.heap);
		dfr_free(dfr_workers[i].rules);
		dfr_free(dfr_workers[i].names);
		dfr_free(dfr_workers[i].encoder);
	}
	dfr_worker_count = 0;
	dfr_free(dfr_workers);
	dfr_workers = NULL;
}

#endif
