/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * stapio ends a session with a write that returns once the module has exited.
 * When its -c command ends it writes from a signal handler, which can run in a
 * thread that reads the relay; the drain would then wait for itself.  So have
 * the module ask for the exit, which the main thread answers.
 */
#ifndef DFR_COMPAT_EXIT_THREAD_H
#define DFR_COMPAT_EXIT_THREAD_H

#include "control_file.h"

/*
 * The kernel has writes to one file take turns, for the sake of its position, which
 * this one does not use.  The handler's write would thus wait for the main thread's,
 * if the session is already ending.  stapio reads the file before either writes.
 */
static inline void dfr_let_writes_overlap(struct file *control)
{
	if (!(control->f_mode & FMODE_ATOMIC_POS))
		return;
	spin_lock(&control->f_lock);
	control->f_mode &= ~FMODE_ATOMIC_POS;
	spin_unlock(&control->f_lock);
}

static ssize_t dfr_control_write(struct file *file, const char __user *buffer,
				 size_t count, loff_t *position)
{
	static atomic_t passed_on;
	u32 type;

	if (!thread_group_leader(current) && count >= sizeof(type) &&
	    !copy_from_user(&type, buffer, sizeof(type)) && type == STP_EXIT &&
	    !atomic_xchg(&passed_on, 1)) {
		_stp_request_exit();
		return count;
	}
	return _stp_ctl_write_cmd(file, buffer, count, position);
}

static void dfr_keep_exit_from_readers(void)
{
	DFR_SET_CONTROL_OPERATION(write, dfr_control_write);
}

#endif
