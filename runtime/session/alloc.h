/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Zeroed memory, near a CPU if that is not negative.  Process context. */
#ifndef DFR_SESSION_ALLOC_H
#define DFR_SESSION_ALLOC_H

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

#endif
