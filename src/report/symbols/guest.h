/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The kernel that stap-deferred-vm last booted, of which vm/kernel.sh leaves a note. */
#ifndef REPORT_GUEST_H
#define REPORT_GUEST_H

#include <time.h>

struct guest {
	char *release;
	char *folder; /* has vmlinux, and the modules at any depth */
	time_t ended;
};

/* NULL if no guest has run. */
struct guest *guest_last(void);
void guest_free(struct guest *guest);

#endif
