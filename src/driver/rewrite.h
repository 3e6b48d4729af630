/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Asks the translator, and puts its result where stap will read it. */
#ifndef DRIVER_REWRITE_H
#define DRIVER_REWRITE_H

#include "job.h"

/* Sets job->translation if the scripts need one, and prints its messages. */
bool rewrite_translate(struct job *job);

/* Fills job->survey, for the script or the listing, if translation has not. */
void rewrite_survey(struct job *job);

/* Puts a rewritten script in place of the user's. */
bool rewrite_install(struct job *job);

/* Lets -l and -L take a probe point as it stands in a deferred probe. */
void rewrite_listing(struct options *options);

void rewrite_clear(struct job *job);

#endif
