/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Stands in for the stock file: the first that a module includes. */
#ifdef DEFERRED_FIX_UPROBES
/* Otherwise every module looks the function up, and fails to load. */
#define STAPCONF_UPROBE_UNREGISTER_EXPORTED 1
#endif
#include "deferred/stap/compat/pace.h"
#include "stock-runtime.h"
