/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A read from the relay closes the sub-buffer being filled, with nothing but
 * disabled interrupts against the writer, so stapio binds each of its threads
 * to its buffer's CPU.  Taking that CPU offline undoes the binding for good.
 *
 * While nothing writes on a CPU, its reader can be lent to another.
 */
#ifndef DFR_COMPAT_READER_CPU_H
#define DFR_COMPAT_READER_CPU_H

#include <linux/sched/signal.h>

static typeof(relay_file_operations_w_owner.read) dfr_stock_relay_read;

/* Lent: the reader may be anywhere.  Away: that, or it is not back yet. */
static struct cpumask dfr_lent_readers, dfr_away_readers;
static DEFINE_PER_CPU(atomic_t, dfr_reads_under_way);

static inline bool dfr_reader_is_away(int cpu)
{
	return cpumask_test_cpu(cpu, &dfr_away_readers);
}

/* On that CPU, which is writing nothing, and will not while its reader is away. */
static inline void dfr_reader_lend(int cpu)
{
	cpumask_set_cpu(cpu, &dfr_away_readers);
	cpumask_set_cpu(cpu, &dfr_lent_readers);
}

/* Process context.  The next read binds the reader again; one begun must end. */
static inline void dfr_reader_recall(int cpu)
{
	cpumask_clear_cpu(cpu, &dfr_lent_readers);
	smp_mb__after_atomic(); /* or a read could miss this, and we miss the read */
	if (!atomic_read_acquire(per_cpu_ptr(&dfr_reads_under_way, cpu)))
		cpumask_clear_cpu(cpu, &dfr_away_readers);
}

/* A thread of stapio's that can run on no other CPU, with a reference; or NULL. */
static struct task_struct *dfr_find_reader(int cpu)
{
	struct task_struct *leader, *thread, *found = NULL;

	rcu_read_lock();
	leader = pid_task(find_pid_ns(READ_ONCE(_stp_pid), &init_pid_ns),
			  PIDTYPE_PID);
	if (leader)
		for_each_thread(leader,
				thread) if (cpumask_equal(&thread->cpus_mask,
							  cpumask_of(cpu)))
			found = thread;
	if (found)
		get_task_struct(found);
	rcu_read_unlock();
	return found;
}

/* Process context.  from's reader has been lent, and others may have come there. */
static inline void dfr_reader_move(int from, int to)
{
	struct task_struct *reader;
	int rc = 0;

	while (!rc && (reader = dfr_find_reader(from))) {
		rc = set_cpus_allowed_ptr(reader, cpumask_of(to));
		put_task_struct(reader);
	}
}

static ssize_t dfr_relay_read(struct file *file, char __user *buffer,
			      size_t count, loff_t *position)
{
	struct rchan_buf *buf = file->private_data;
	atomic_t *under_way = per_cpu_ptr(&dfr_reads_under_way, buf->cpu);
	unsigned long patience = jiffies + HZ;
	ssize_t got;

	/* As the stock read would say.  An idle reader stays where a cpuset put it. */
	if (__stp_relay_buf_empty(buf))
		return -ENODATA;
	/* On its way up or down, a CPU can write but takes no reader. */
	while (cpu_online(buf->cpu) && !cpu_active(buf->cpu) &&
	       time_before(jiffies, patience))
		schedule_timeout_uninterruptible(1);
	atomic_inc(under_way);
	smp_mb__after_atomic(); /* pairs with dfr_reader_recall() */
	if ((current->nr_cpus_allowed > 1 ||
	     raw_smp_processor_id() != buf->cpu) &&
	    !cpumask_test_cpu(buf->cpu, &dfr_lent_readers) &&
	    current->tgid == READ_ONCE(_stp_pid) && cpu_active(buf->cpu))
		set_cpus_allowed_ptr(current, cpumask_of(buf->cpu));
	got = dfr_stock_relay_read(file, buffer, count, position);
	atomic_dec_return_release(under_way);
	return got;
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
