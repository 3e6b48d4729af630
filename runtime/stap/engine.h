/* SPDX-License-Identifier: GPL-2.0-or-later */
/* All of our runtime that is the same for every script, but for the kprobes' part. */

/* They were for the compiled forms of printf; see sink/compiled.h. */
#undef _stp_print_trylock_irqsave
#undef _stp_print_unlock_irqrestore
#undef _stp_reserve_bytes

#ifndef DFR_STAP_ENGINE_H
#define DFR_STAP_ENGINE_H

#include "deferred/stap/compat/kernel.h"

#include "deferred/base/phase.h"
#include "deferred/base/point.h"
#include "deferred/capture/arguments.h"
#include "deferred/capture/backtrace.c"
#include "deferred/capture/call_view.h"
#include "deferred/capture/entry_values.h"
#include "deferred/capture/hit.h"
#include "deferred/capture/user_stack.c"
#include "deferred/entry/handler.h"
#include "deferred/entry/locks.h"
#include "deferred/record/departed.h"
#include "deferred/replay/backtrace.c"
#include "deferred/replay/mappings.c"
#include "deferred/replay/pause.c"
#include "deferred/replay/user_stack.c"
#include "deferred/session/session.c"
#include "deferred/sink/print.h"
#include "deferred/sink/stream.c"
#include "deferred/stap/compat/budget.h"

#endif
