/* SPDX-License-Identifier: GPL-2.0-or-later */
#ifndef DEFERRED_SURVEY_H
#define DEFERRED_SURVEY_H

#include "resolve/parts.h"

/* The parts have been found.  Adds to the survey's mentions. */
void take_survey(struct program *p, struct survey *survey);

#endif
