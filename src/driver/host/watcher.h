/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A small process that stays beside the driver, in its process group, and does
 * the two things that the driver cannot do for itself: it tells a signal sent
 * to the whole group from one sent to the driver alone, and it removes the
 * temporary folder if the driver is killed.
 */
#ifndef DRIVER_WATCHER_H
#define DRIVER_WATCHER_H

#include <stdbool.h>
#include <sys/types.h>

struct watcher {
	pid_t pid;
	int socket;
};

bool watcher_start(struct watcher *watcher, const char *folder);

/* Tells whether the watcher too was sent a signal since we last asked. */
bool watcher_saw(const struct watcher *watcher, int signal_number);

void watcher_stop(struct watcher *watcher);

#endif
