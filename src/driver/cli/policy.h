/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Which of stap's ways of building and running can carry our runtime. */
#ifndef DRIVER_POLICY_H
#define DRIVER_POLICY_H

#include "options.h"

/* Tells whether staprun will load a module that we compiled ourselves. */
bool policy_user_may_load(void);

bool policy_is_kernel_runtime(const struct options *options);

/* Whether stap would have a compile server make the module. */
bool policy_uses_server(const struct options *options);

/* Tells whether the stock kernel runtime is compiled, on this machine. */
bool policy_allows_repairs(const struct options *options);

/* Complains if OPTIONS rule out deferred probes. */
bool policy_allows_deferral(const struct options *options);

/* Keeps stap from a compile server, for a module that this machine is not to load. */
void policy_spare_server(const struct options *options, char ***env);

#endif
