/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A newcomer's usual mistakes, of which stap would name only the symptom. */
#ifndef DEFERRED_MISTAKES_H
#define DEFERRED_MISTAKES_H

#include "resolve/parts.h"

/* Both add to the survey's errors and warnings. */
void find_mistakes(struct program *p, struct survey *survey);
/* After a fail(): was it over a probe point in bpftrace's or perf's spelling? */
void find_foreign_point(struct unit *unit, struct survey *survey);

#endif
