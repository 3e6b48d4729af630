/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the property tests share.  Include it after the runtime's headers. */
#ifndef PROPERTY_H
#define PROPERTY_H

#include <stdio.h>
#include <stdlib.h>

#define MAX_PAYLOAD 512

static unsigned long seed;

#define check(condition)                                                   \
	do {                                                               \
		if (!(condition)) {                                        \
			fprintf(stderr, "%s:%d: seed %lu: %s\n", __FILE__, \
				__LINE__, seed, #condition);               \
			_Exit(1);                                          \
		}                                                          \
	} while (0)

/* A number below limit.  The state is the caller's, as threads draw too. */
static inline u64 draw(u64 *state, u64 limit)
{
	*state = *state * 6364136223846793005ULL + 1442695040888963407ULL;
	return (*state >> 24) % limit;
}

/*
 * Gives the ring exactly the memory that it asks for, so that AddressSanitizer
 * sees any overrun, and starts it just before its positions pass 2^31 or 2^32.
 */
static inline void ring_create(struct dfr_ring *ring, u32 size, u64 *random)
{
	u32 start = (draw(random, 2) << 31) - 4 * draw(random, 4 * size);
	u8 *data = malloc(size + MAX_PAYLOAD + DFR_RING_OVERHEAD);

	check(data);
	dfr_ring_init(ring, data, size);
	ring->head = ring->tail = ring->limit = start;
}

static inline bool ring_has_room(struct dfr_ring *ring, u32 size)
{
	return dfr_ring_room(ring, size) ||
	       dfr_ring_room_slow(ring, size) != DFR_FULL;
}

/* A payload that follows from its record's number, which is its first word. */
static inline void payload_fill(u32 *words, u32 size, u32 number)
{
	for (u32 i = 0; i < size / 4; i++)
		words[i] = number ^ (i * 0x9e3779b9);
}

static inline bool payload_is(const struct dfr_record *record, u32 number)
{
	u32 expected[MAX_PAYLOAD / 4];

	if (record->size > MAX_PAYLOAD)
		return false;
	payload_fill(expected, record->size, number);
	return !memcmp(record->payload, expected, record->size);
}

/* How far a clock moves: mostly little, sometimes around the header's limit. */
static inline u64 draw_step(u64 *random)
{
	switch (draw(random, 20)) {
	case 0:
		return DFR_MAX_DELTA - 2 + draw(random, 5);
	case 1:
		return (1 + draw(random, 1000)) << (27 + draw(random, 7));
	default:
		return 1 + draw(random, 1000);
	}
}

/* Usage: PROGRAM FIRST-SEED COUNT */
static inline int run_seeds(int argc, char **argv, void (*test)(void))
{
	unsigned long end;

	if (argc != 3) {
		fprintf(stderr, "usage: %s FIRST-SEED COUNT\n", argv[0]);
		return 2;
	}
	seed = strtoul(argv[1], NULL, 10);
	for (end = seed + strtoul(argv[2], NULL, 10); seed < end; seed++)
		test();
	return 0;
}

#endif
