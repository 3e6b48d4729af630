/* SPDX-License-Identifier: GPL-2.0-or-later */
#ifndef DEFERRED_WANTED_H
#define DEFERRED_WANTED_H

#include "base/unit.h"

/* Quick.  False only if the translation would change nothing. */
/* Whether our tapsets may have a function of this name. */
bool is_our_function(const char *name);

bool is_wanted(struct unit *unit);

#endif
