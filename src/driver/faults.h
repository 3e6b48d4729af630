/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The faults of the stock programs: stap, staprun and stap-merge. */
#ifndef DRIVER_FAULTS_H
#define DRIVER_FAULTS_H

#include "job.h"

/*
 * Mends, refuses or tells of each that this run may meet.  All of stap's options are
 * set.  False if the run must not go on.
 */
bool faults_handle(struct job *job);

#endif
