// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * warn() and system() go to stapio through the control channel, whose small
 * pool of messages a burst of bodies would empty.
 */
#ifndef DFR_SINK_CONTROL_C
#define DFR_SINK_CONTROL_C

#include "deferred/base/phase.h"
#include "deferred/base/settings.c"
#include "deferred/loss/accounts.h"

/* Enough for the warnings at exit: two for each of loss, and the rest. */
#define DFR_LARGE_RECORD_MESSAGES 4
#define DFR_WARNING_MESSAGES \
	(2 * (DFR_CAUSES + 6) + DFR_LARGE_RECORD_MESSAGES + 8)

/* With the accounts in either form, half of the pool. */
static void *dfr_spare_messages[STP_DEFAULT_BUFFERS / 2];

/* Any context.  stapio writes the text to its stderr as it is. */
static __printf(1, 2) void dfr_send_text(const char *format, ...)
{
	char text[STP_CTL_BUFFER_SIZE];
	va_list args;
	int length;

	va_start(args, format);
	length = vscnprintf(text, sizeof(text), format, args);
	va_end(args);
	if (length == sizeof(text) - 1)
		text[length - 1] = '\n';
	_stp_ctl_send(STP_OOB_DATA, text, length + 1);
}

/* Under -w stapio drops a message that starts with "WARNING: ", so this sends two. */
#define dfr_warn_of_loss(format, ...) \
	(dfr_send_text("WARNING:"),   \
	 dfr_send_text(" deferred: " format "\n", ##__VA_ARGS__))

/* Worker, held, which keeps ordinary probes out of the lock. */
static noinline unsigned int dfr_control_backlog(void)
{
	struct list_head *message;
	unsigned int count = 0;
	unsigned long flags;

	stp_spin_lock_irqsave(&_stp_ctl_ready_lock, flags);
	list_for_each(message, &_stp_ctl_ready_q)
		count++;
	stp_spin_unlock_irqrestore(&_stp_ctl_ready_lock, flags);
	return count;
}

/*
 * Worker.  Whether another body may start.  At exit stapio is waiting for us,
 * and reads no message until we are done, so there is nothing to wait for.
 */
static bool dfr_control_ready(void)
{
	return likely(list_empty(&_stp_ctl_ready_q)) ||
	       READ_ONCE(dfr_draining) || !dfr_reader_attached() ||
	       dfr_control_backlog() < STP_DEFAULT_BUFFERS / 4;
}

/* Process context. */
static void dfr_control_nudge(void)
{
	if (!list_empty(&_stp_ctl_ready_q))
		wake_up_interruptible(&_stp_ctl_wq);
}

/* So that no flood of the script's own warnings can hide a loss. */
static void dfr_control_reserve(void)
{
	size_t i = deferred_stats || deferred_accounts ?
			   ARRAY_SIZE(dfr_spare_messages) :
			   DFR_WARNING_MESSAGES;

	while (i--)
		dfr_spare_messages[i] = _stp_mempool_alloc(_stp_pool_q);
}

static void dfr_control_release(void)
{
	size_t i;

	for (i = 0; i < ARRAY_SIZE(dfr_spare_messages); i++) {
		if (dfr_spare_messages[i])
			_stp_mempool_free(dfr_spare_messages[i]);
		dfr_spare_messages[i] = NULL;
	}
}

#endif
