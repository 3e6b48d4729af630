/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Faults of the stock tools that we cannot repair, and their ways round. */
#ifndef DRIVER_FAULTS_H
#define DRIVER_FAULTS_H

#include "job.h"

/* Tells of those that this run may meet. */
void faults_mention(const struct job *job);

#endif
