/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What a script asks for that BTF cannot tell, or tells wrongly. */
#ifndef DRIVER_BTF_GAPS_H
#define DRIVER_BTF_GAPS_H

#include "job.h"

enum gap {
	NO_GAP,
	POSSIBLE_GAP, /* it holds for few of the functions that earn it */
	SURE_GAP,
	FATAL_GAP, /* the script would go on with a wrong value */
};

/* Adds the modules that the script names to job->btf_tree.  Gives the worst. */
enum gap btf_find_gaps(struct job *job, bool keep_dwarf, const char *remedy,
		       GString *warnings);

#endif
