/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Finds where a script may meet a fault of SystemTap 5.6's optimiser. */
#ifndef DEFERRED_STOCK_FAULTS_H
#define DEFERRED_STOCK_FAULTS_H

#include "resolve/parts.h"

/* Both add to the survey's faults.  The parts are those that stay inline. */
void find_merge_faults(struct program *p, const struct list *parts,
		       struct survey *survey);
/* For a script that stap gets as it was written. */
void find_endless_folds(struct program *p, struct survey *survey);

#endif
