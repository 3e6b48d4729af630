// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Times the writer of a ring as a hit uses it: read the clock, write a record,
 * and pass the barrier that comes before the look at the worker's state.
 * Instruction counts cannot show what a reader on another core adds to that.
 */
#include "records.h"

#include <errno.h>
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <unistd.h>
#include <x86intrin.h>

#define RING_BYTES (1 << 20)
#define BATCH 1000
#define BATCHES 5000
#define RECORDS ((u64)BATCH * BATCHES)

enum reader {
	SAME_CORE,
	POLLING,
	SPINNING
};

static struct dfr_ring ring ____cacheline_aligned;
static cpu_set_t allowed;

static struct {
	enum reader kind;
	struct dfr_source source, *heap;
	struct dfr_merge merge;
	u64 taken;
} reader ____cacheline_aligned;

static void pin_to_allowed_cpu(int index)
{
	cpu_set_t one;
	int cpu = 0;

	while (!CPU_ISSET(cpu, &allowed) || index--)
		cpu++;
	CPU_ZERO(&one);
	CPU_SET(cpu, &one);
	if (sched_setaffinity(0, sizeof(one), &one))
		err(1, "cannot run on CPU %d", cpu);
}

static void read_round(void)
{
	reader.taken = take_records(&reader.merge, reader.taken);
}

static void *read_all(__attribute__((unused)) void *unused)
{
	pin_to_allowed_cpu(1);
	while (reader.taken < RECORDS) {
		read_round();
		if (reader.kind == POLLING)
			usleep(1000);
	}
	return NULL;
}

static bool batch_fits(void)
{
	u32 waiting = ring.head - smp_load_acquire(&ring.tail);

	return waiting + 2 * BATCH * RECORD_BYTES < RING_BYTES;
}

static double write_batch(u64 first)
{
	double start = now_ns();

	for (u64 number = first; number < first + BATCH; number++) {
		put_record(&ring, __rdtsc(), number);
		smp_mb();
	}
	return (now_ns() - start) / BATCH;
}

static void time_writer(const char *name, enum reader kind)
{
	static double times[BATCHES];
	pthread_t thread;

	ring_open(&ring, RING_BYTES);
	reader.kind = kind;
	reader.taken = 0;
	reader.source = (struct dfr_source){ .ring = &ring };
	reader.merge = (struct dfr_merge){ .tags = tags,
					   .sources = &reader.source,
					   .heap = &reader.heap,
					   .source_count = 1 };
	errno = kind == SAME_CORE ?
			0 :
			pthread_create(&thread, NULL, read_all, NULL);
	if (errno)
		err(1, "cannot start the reader");

	for (u64 batch = 0; batch < BATCHES; batch++) {
		while (!batch_fits()) {
			if (kind == SAME_CORE)
				read_round();
			else
				_mm_pause();
		}
		times[batch] = write_batch(batch * BATCH);
	}

	if (kind == SAME_CORE)
		read_round();
	else
		pthread_join(thread, NULL);
	if (reader.taken != RECORDS)
		errx(1, "%lu of %lu records arrived", reader.taken, RECORDS);
	printf("%s write %.1f\n", name, median(times, BATCHES));
	/* That has sorted them. */
	printf("%s low %.1f\n", name, times[BATCHES / 10]);
	printf("%s high %.1f\n", name, times[BATCHES - 1 - BATCHES / 10]);
	free(ring.data);
}

int main(void)
{
	if (sched_getaffinity(0, sizeof(allowed), &allowed) ||
	    CPU_COUNT(&allowed) < 2)
		errx(1, "timing the ring needs two CPUs");
	pin_to_allowed_cpu(0);
	time_writer("same-core", SAME_CORE);
	time_writer("polling", POLLING);
	time_writer("spinning", SPINNING);
	return 0;
}
