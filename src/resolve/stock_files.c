// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The tapsets of SystemTap 4.8 to 5.6, whose C resolve/cfacts.c was checked
 * against.  Any other file, a site's own or a later release's, is judged as
 * strictly as the user's C, whichever folder it is in.
 */
#include "resolve/library.h"

static const char audited[] =
	"ansi argv atomic aux_syscalls context context-caller context-envvar "
	"context-symbols context-unwind conversions conversions-guru ctime "
	"dentry dev endian errno floatingpoint guru-delay guru-signal indent "
	"indent-default inet inet_sock init input ioblock ioscheduler ip "
	"ipmib ipmib-filter-default irq java json kprocess kretprobe linuxmib "
	"linuxmib-filter-default livepatch loadavg logging memory netfilter "
	"networking nfs nfs_proc nfsd nfsderrno null oneshot panic perf pn "
	"proc_mem prometheus pstrace python python2 python3 queue_stats "
	"random rcu regex registers rlimit rpc scheduler scsi signal socket "
	"speculative stap_staticmarkers stopwatch string switchfile "
	"syscall_any syscall_num syscall_table syscalls_cfg_trunc system "
	"target_set task task_ancestry task_time tcp tcpmib "
	"tcpmib-filter-default this timers timestamp timestamp_gtod "
	"timestamp_monotonic tls tokenize tty tzinfo ucontext "
	"ucontext-symbols ucontext-unwind uconversions uconversions-guru udp "
	"utrace vfs";

bool is_stock_file(const struct source *tapset)
{
	g_autofree char *name = g_path_get_basename(tapset->tail);

	if (g_str_has_prefix(tapset->tail, PATH_FOLDER))
		return false;
	/* One for each system call, with aliases alone. */
	if (g_str_has_prefix(name, "sysc_"))
		return !strstr(tapset->text, "\nfunction");
	*strrchr(name, '.') = '\0';
	return is_one_of(name, audited);
}
