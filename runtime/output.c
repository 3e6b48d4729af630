// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Bodies print into the stock per-CPU buffer, which goes to the relay when it
 * is full or the worker pauses.  A body cannot wait, so the worker starts one
 * only while half of the relay is free.
 */

/* Called before each write to the relay, with interrupts off. */
static void dfr_output_trim(struct _stp_log *log)
{
	int number = raw_smp_processor_id();
	struct dfr_cpu *cpu = READ_ONCE(dfr_cpus) ? dfr_cpus[number] : NULL;

	if (!cpu)
		return;
	if (cpu->tee) {
		cpu->tee->overflowed = true;
		log->len = 0;
	} else if (cpu->body && cpu->body->output_lost) {
		log->len = 0;
	} else if (cpu->body && dfr_relay_room(dfr_relay_buffer(number)) <
					4 * STP_BUFFER_SIZE) {
		/* This body will not fit.  End its output on a whole line. */
		while (log->len && log->buf[log->len - 1] != '\n')
			log->len--;
		cpu->body->output_lost = true;
	}
}

/* Worker, pinned. */
static bool dfr_output_ready(void)
{
	struct rchan_buf *buf = dfr_relay_buffer(raw_smp_processor_id());

	return dfr_relay_room(buf) >=
	       buf->chan->n_subbufs * buf->chan->subbuf_size / 2;
}

/* Worker, pinned. */
static void dfr_output_flush(void)
{
	struct dfr_frame *frame = dfr_own_begin();
	struct context *c = _stp_runtime_entryfn_get_context();

	_stp_print_flush();
	_stp_runtime_entryfn_put_context(c);
	dfr_own_end(frame);
}

/* The reader's progress on all CPUs; false once it has read everything. */
static bool dfr_output_unread(size_t *consumed)
{
	bool unread = false;
	int cpu;

	*consumed = 0;
	for_each_possible_cpu(cpu) {
		struct rchan_buf *buf = dfr_relay_buffer(cpu);
		size_t offset;

		if (!buf)
			continue;
		offset = READ_ONCE(buf->offset);
		*consumed += READ_ONCE(buf->subbufs_consumed);
		unread |= (offset && offset <= buf->chan->subbuf_size) ||
			  READ_ONCE(buf->subbufs_produced) !=
				  READ_ONCE(buf->subbufs_consumed);
	}
	return unread;
}

static inline bool dfr_reader_attached(void)
{
	return atomic_read(&_stp_ctl_attached);
}

/*
 * Process context, at exit.  stapio stops reading as soon as the module says
 * that it is done, so wait here until it has caught up, or has stopped moving.
 */
static bool dfr_output_wait(void)
{
	unsigned long patience = msecs_to_jiffies(DEFERRED_DRAIN_TIMEOUT_MS);
	unsigned long moved = jiffies;
	size_t before = 0, consumed;

	while (dfr_output_unread(&consumed)) {
		if (consumed != before)
			moved = jiffies;
		before = consumed;
		if (!dfr_reader_attached() || fatal_signal_pending(current) ||
		    time_after(jiffies, moved + patience))
			return false;
		schedule_timeout_killable(1);
	}
	return true;
}
