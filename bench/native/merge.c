// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Times the merge of 1 to 256 rings.  Each record goes to a ring picked at
 * random, so that the heap has to work for every one.
 */
#include "records.h"

#include <stdio.h>

#define MAX_RINGS 256
#define RECORDS (1 << 16)
#define ROUNDS 51
#define EMPTY_ROUNDS 1000

static struct dfr_ring rings[MAX_RINGS];
static struct dfr_source sources[MAX_RINGS], *heap[MAX_RINGS];

static double time_full_round(struct dfr_merge *merge, u64 first)
{
	double start;

	for (u64 number = first; number < first + RECORDS; number++)
		put_record(&rings[random() % merge->source_count], number,
			   number);
	start = now_ns();
	if (take_records(merge, first) != first + RECORDS)
		errx(1, "the merge left records behind");
	return (now_ns() - start) / RECORDS;
}

/* The part that is paid once a round, and does grow with the CPU count. */
static double time_empty_round(struct dfr_merge *merge)
{
	double start = now_ns();

	for (int i = 0; i < EMPTY_ROUNDS; i++)
		if (take_records(merge, 0))
			errx(1, "an empty ring gave a record");
	return (now_ns() - start) / EMPTY_ROUNDS;
}

static void time_merge(unsigned int count)
{
	struct dfr_merge merge = { .tags = tags,
				   .sources = sources,
				   .heap = heap,
				   .source_count = count };
	double full[ROUNDS], empty[ROUNDS];

	for (unsigned int i = 0; i < count; i++) {
		/* Three times a ring's share of a round. */
		ring_open(&rings[i], RECORDS / count * 128);
		sources[i] = (struct dfr_source){ .ring = &rings[i] };
	}
	for (u64 round = 0; round < ROUNDS; round++) {
		full[round] = time_full_round(&merge, round * RECORDS);
		empty[round] = time_empty_round(&merge);
	}
	printf("rings-%u record %.1f\n", count, median(full, ROUNDS));
	printf("rings-%u round %.1f\n", count, median(empty, ROUNDS));
	for (unsigned int i = 0; i < count; i++)
		free(rings[i].data);
}

int main(void)
{
	for (unsigned int count = 1; count <= MAX_RINGS; count *= 4)
		time_merge(count);
	return 0;
}
