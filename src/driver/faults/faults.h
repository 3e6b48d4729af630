/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Acts on the registry of the stock SystemTap's faults. */
#ifndef DRIVER_FAULTS_H
#define DRIVER_FAULTS_H

#include "registry.h"

/* Gives the rows whose repairs the runtime needs, on every one of the kernels. */
GPtrArray *faults_to_repair(const struct platform *platform);

/* These need all of stap's options to be set.  False if the run must not go on. */
bool faults_mend(struct command *command, const struct platform *platform,
		 const struct script *script);
bool faults_allow(const struct run *run);

/* Tells of those that this run may meet, and that we can do nothing about. */
void faults_note(const struct run *run);

/* The cause of a failed pass 2, going by its messages; or NULL. */
const char *faults_explain(const char *messages);

#endif
