/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A record as its body sees it, and what else a running body may ask about. */
#ifndef DFR_RECORD_VIEW_H
#define DFR_RECORD_VIEW_H

#include "deferred/ring/ring.h"

#define DFR_SNAPSHOTS 32
struct dfr_replay {
	struct dfr_record record;
	const u8 *tape, *cursor, *end;
	int cpu;
	u64 lag;
	bool locked_out, output_lost;
	/* Where the overloads of pid() and its kin find their values. */
	u32 bound;
	u16 offsets[DFR_SNAPSHOTS];
	/* In a deferred.lost handler. */
	const struct dfr_gap *gap;
};

#endif
