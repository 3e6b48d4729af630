/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * With -S, SystemTap 4.8's stapio opens each file once for every CPU, so output
 * from a second CPU overwrites the first's.  The task that runs the begin and end
 * probes therefore visits the worker's CPU.  It is freed when it next reads the
 * control channel, which is before it starts any command for system().
 *
 * Process context; the stock code runs one start or exit at a time.
 */
#ifndef DFR_COMPAT_ONE_BUFFER_H
#define DFR_COMPAT_ONE_BUFFER_H

#include <linux/cpumask.h>
#include <linux/sched.h>

#include "control_file.h"
#include "exit_thread.h"

static pid_t dfr_visitor;
static struct cpumask dfr_visitor_cpus;

static ssize_t dfr_control_read(struct file *file, char __user *buffer,
				size_t count, loff_t *position)
{
	dfr_let_writes_overlap(file);
	if (READ_ONCE(dfr_visitor) == current->pid) {
		set_cpus_allowed_ptr(current, &dfr_visitor_cpus);
		WRITE_ONCE(dfr_visitor, 0);
	}
	return _stp_ctl_read_cmd(file, buffer, count, position);
}

/* Returns whether this task is now on that CPU. */
static bool dfr_visit(int cpu)
{
	if (READ_ONCE(dfr_visitor) != current->pid)
		cpumask_copy(&dfr_visitor_cpus, &current->cpus_mask);
	WRITE_ONCE(dfr_visitor, current->pid);
	DFR_SET_CONTROL_OPERATION(read, dfr_control_read);
	return !set_cpus_allowed_ptr(current, cpumask_of(cpu));
}

#endif
