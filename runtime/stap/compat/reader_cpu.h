/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A read from the relay closes the sub-buffer being filled, with nothing but
 * disabled interrupts against the writer, so stapio binds each of its threads
 * to its buffer's CPU.  Taking that CPU offline undoes the binding for good.
 */
#ifndef DFR_COMPAT_READER_CPU_H
#define DFR_COMPAT_READER_CPU_H

static typeof(relay_file_operations_w_owner.read) dfr_stock_relay_read;

static ssize_t dfr_relay_read(struct file *file, char __user *buffer,
			      size_t count, loff_t *position)
{
	const struct rchan_buf *buf = file->private_data;
	unsigned long patience = jiffies + HZ;

	/* On its way up or down, a CPU can write but takes no reader. */
	while (cpu_online(buf->cpu) && !cpu_active(buf->cpu) &&
	       time_before(jiffies, patience))
		schedule_timeout_uninterruptible(1);
	if (current->nr_cpus_allowed > 1 &&
	    current->tgid == READ_ONCE(_stp_pid) && cpu_active(buf->cpu))
		set_cpus_allowed_ptr(current, cpumask_of(buf->cpu));
	return dfr_stock_relay_read(file, buffer, count, position);
}

/* Once, when the transport is up.  It serves through debugfs or procfs. */
static void dfr_keep_readers_bound(void)
{
	dfr_stock_relay_read = relay_file_operations_w_owner.read;
	smp_store_release(&relay_file_operations_w_owner.read, dfr_relay_read);
#ifdef STAPCONF_PROC_OPS
	smp_store_release(&relay_procfs_operations.proc_read, dfr_relay_read);
#else
	smp_store_release(&relay_procfs_operations.read, dfr_relay_read);
#endif
}

#endif
