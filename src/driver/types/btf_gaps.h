/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What a script asks for that BTF cannot tell, or tells wrongly. */
#ifndef DRIVER_BTF_GAPS_H
#define DRIVER_BTF_GAPS_H

#include "base/request.h"
#include "driver/kernel/kernel.h"

enum gap {
	NO_GAP,
	POSSIBLE_GAP, /* it holds for few of the functions that earn it */
	SURE_GAP,
	FATAL_GAP, /* the script would go on with a wrong value */
};

struct gap_query {
	const struct kernel *kernel;
	const char *tree;    /* from btf_tree_prepare() */
	bool keep_dwarf;     /* of a module that has its own */
	bool skip_variables; /* the user accepts that some are missing */
	const char *remedy;
};

/* Adds the modules that the script names to the tree.  Gives the worst. */
enum gap btf_find_gaps(const struct gap_query *query,
		       const struct survey *survey, GString *warnings);

#endif
