/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The stock control channel is a file in debugfs or procfs, each with its table. */
#ifndef DFR_COMPAT_CONTROL_FILE_H
#define DFR_COMPAT_CONTROL_FILE_H

#ifdef STAPCONF_PROC_OPS
#define DFR_SET_CONTROL_OPERATION(name, function)                        \
	do {                                                             \
		WRITE_ONCE(_stp_ctl_fops_cmd.name, function);            \
		WRITE_ONCE(_stp_ctl_proc_ops_cmd.proc_##name, function); \
	} while (0)
#else
#define DFR_SET_CONTROL_OPERATION(name, function) \
	WRITE_ONCE(_stp_ctl_fops_cmd.name, function)
#endif

#endif
