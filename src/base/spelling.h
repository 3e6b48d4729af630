/* SPDX-License-Identifier: GPL-2.0-or-later */
/* For a message that suggests the name that was meant. */
#ifndef DEFERRED_SPELLING_H
#define DEFERRED_SPELLING_H

#include <stddef.h>

/* How many letters must be added, removed or replaced.  Case does not count. */
size_t spelling_distance(const char *a, const char *b);

#endif
