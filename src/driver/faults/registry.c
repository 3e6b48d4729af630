// SPDX-License-Identifier: GPL-2.0-or-later
#include "registry.h"

#include "conditions.h"
#include "preload.h"

#define STALE_TAPSET \
	"SystemTap's own tapset does not fit this kernel, with or without .deferred; avoid the variable or function that needs that member, or use a newer SystemTap"
#define FOR_DEVNAME "kernel_string($bio->bi_bdev->bd_disk->disk_name)"

const struct fault registry[] = {
	{
		.signs = {
			{ RUNTIME, "stp_task_work.c", HAS, "task_work_cancel" },
			{ RUNTIME, "stp_task_work.c", LACKS,
			  "task_work_cancel_func" },
			{ KERNEL, "include/linux/task_work.h", HAS,
			  "task_work_cancel_func" },
		},
		.action = REPAIR,
		.option = "-DDEFERRED_FIX_TASK_WORK",
		.text = "no script compiles, since the kernel renamed task_work_cancel",
	},
	{
		.signs = {
			{ RUNTIME, "print_flush.c", HAS,
			  "_stp_data_write_reserve(hlen+len" },
			{ RUNTIME, "print_flush.c", LACKS, "switch_subbuf" },
		},
		.action = REPAIR,
		.option = "-DDEFERRED_FIX_RELAY",
		.text = "output is dropped at the end of a relay sub-buffer",
	},
	{
		.signs = {
			{ RUNTIME, "linux/addr-map.c", HAS,
			  "#if !defined(in_task)\n" },
			{ RUNTIME, "linux/addr-map.c", HAS,
			  "#if defined(user_addr_max)" },
			{ KERNEL, "include/linux/uaccess.h", LACKS,
			  "user_addr_max" },
			{ KERNEL, "arch/ARCH/include/asm/uaccess.h", LACKS,
			  "user_addr_max" },
		},
		.action = REPAIR,
		.option = "-DDEFERRED_FIX_USER_READS",
		.text = "user memory cannot be read outside task context",
	},
	{
		.signs = {
			{ RUNTIME, "vma.c", HAS, "strcmp(ori_path" },
		},
		.action = REPAIR,
		.option = "-DDEFERRED_FIX_LONG_PATHS",
		.text = "a library with a long path is not forgotten when it is unloaded",
	},
	{
		.signs = {
			{ RUNTIME, "vma.c", HAS, "static int _stp_vma_mmap_cb(" },
		},
		.action = REPAIR,
		.option = "-DDEFERRED_FIX_OTHER_BUILDS",
		.text = "another program with the same path, as in a container, gets this one's names",
	},
	{
		.signs = {
			{ RUNTIME, "linux/task_finder2.c", HAS,
			  "strcmp(tgt->procname, filename)" },
		},
		.action = REPAIR,
		.option = "-DDEFERRED_FIX_OTHER_PATHS",
		.text = "a program is not probed when it runs under another path, as in a container",
	},
	{
		.signs = {
			{ RUNTIME, "stp_utrace.c", HAS,
			  "#define STP_UTRACE_USE_TASK_WORK_QUEUE" },
			{ KERNEL, ".config", HAS, "\nCONFIG_PREEMPT_RT=y" },
		},
		.action = REPAIR,
		.option = "-DDEFERRED_FIX_RT_MAPPINGS",
		.text = "libraries are misplaced, since PREEMPT_RT reverses the reports of an mmap",
	},
	{
		.signs = {
			{ RUNTIME, "linux/kprobes.c", HAS,
			  " kallsyms_on_each_symbol(stapkp_symbol_callback, &sd)" },
		},
		.action = REPAIR,
		.option = "-DDEFERRED_FIX_MODULE_SYMBOLS",
		.text = "kprobe.module never fires, nor does a probe on a module that is loaded later",
	},
	{
		.signs = {
			{ RUNTIME, "linux/uprobes-inode.c", HAS,
			  "rc = _stp_usermodule_check(" },
			{ RUNTIME, "linux/uprobes-inode.c", LACKS,
			  "d_real_inode" },
		},
		.action = REPAIR,
		.option = "-DDEFERRED_FIX_OVERLAY_INODES",
		.text = "a program on overlayfs cannot be probed",
	},
	{
		.signs = {
			{ RUNTIME, "linux/task_finder2.c", HAS,
			  "path_get(&vma_cache_p->f_path)" },
			{ RUNTIME, "linux/task_finder2.c", LACKS,
			  "file_user_path" },
			{ KERNEL, "include/linux/fs.h", HAS, "file_user_path" },
		},
		.action = REPAIR,
		.option = "-DDEFERRED_FIX_OVERLAY_PATHS",
		.text = "a mapped file on overlayfs is not known by its path",
	},
	{
		.signs = {
			{ RUNTIME, "linux/uprobes-inode.c", HAS,
			  "uprobe_unregister" },
			{ RUNTIME, "linux/uprobes-inode.c", LACKS,
			  "uprobe_unregister_nosync" },
			{ KERNEL, "include/linux/uprobes.h", HAS,
			  "uprobe_unregister_nosync" },
		},
		.action = REPAIR,
		.option = "-DDEFERRED_FIX_UPROBES",
		.text = "no module loads, since the kernel changed how uprobes are registered",
	},
	{
		.signs = {
			{ RUNTIME, "../tapset/linux/kretprobe.stp", HAS,
			  "pi->rp->data_size" },
			{ RUNTIME, "../tapset/linux/kretprobe.stp", LACKS,
			  "get_kretprobe(" },
			{ RUNTIME, "linux/regs.c", HAS, "get_kretprobe(" },
			{ KERNEL, "include/linux/kprobes.h", HAS,
			  "get_kretprobe(" },
		},
		.action = REPAIR,
		.option = "-DDEFERRED_FIX_ENTRY_DATA",
		.text = "a plain $variable in a return probe does not compile",
	},
	{
		.signs = {
			{ RUNTIME, "linux/autoconf-local-clock.c", LACKS,
			  "<linux/sched/clock.h>" },
			{ KERNEL, "include/linux/sched/clock.h", HAS,
			  "local_clock" },
		},
		.action = REPAIR,
		.option = "-DDEFERRED_FIX_LOCAL_CLOCK",
		.text = "local_clock_ns() gives the wall time",
	},
	{
		.signs = {
			{ RUNTIME, "linux/kprobes.c", HAS,
			  "register_kretprobe(" },
			{ KERNEL, ".config", HAS, "\nCONFIG_ARM64=y" },
		},
		.action = REPAIR,
		.option = "-DDEFERRED_FIX_RETURN_ADDRESS",
		.text = "a return probe cannot be set, since DWARF starts a function after ftrace's instructions",
	},
	{
		.signs = {
			{ RUNTIME, "handler-error.h", HAS,
			  "char buf[MAXSTRINGLEN]" },
		},
		.action = REPAIR,
		.option = "-DDEFERRED_FIX_LONG_STRINGS",
		.text = "no script compiles with a MAXSTRINGLEN of 2048 or more",
	},
	{
		/*
		 * The fault is in code that stap itself writes, so the runtime
		 * shows only its age.  The flag is harmless where not needed.
		 */
		.signs = {
			{ RUNTIME, "linux/uprobes-inode.c", LACKS,
			  "uprobe_unregister_nosync" },
			{ KERNEL, "include/linux/args.h", HAS, "COUNT_ARGS" },
		},
		.action = REPAIR,
		.option = "-BCFLAGS_MODULE=$(if $(findstring /tracequery_kmod_,$(obj)),-Wno-error)",
		.text = "no tracepoint is found, since stap redefines the kernel's COUNT_ARGS",
	},
	{
		/* The runtime calls the kernel's private functions through pointers. */
		.signs = {
			{ RUNTIME, "linux/runtime.h", LACKS, "ibt_wrapper" },
			{ KERNEL, ".config", HAS, "\nCONFIG_X86_KERNEL_IBT=y" },
		},
		.applies = run_makes_module,
		.action = REFUSE,
		.text = "would crash a kernel built with CONFIG_X86_KERNEL_IBT, on a CPU that has that feature; install SystemTap 5.0 or later",
	},
	{
		.first = "4.8",
		.last = "4.9",
		.applies = run_shares_rotated_files,
		.action = REFUSE,
		.text = "overwrites output that comes from two CPUs, under -S; defer each probe that prints and keep the default order, or add -b for a set of files for each CPU, or leave out -S",
	},
	{
		/* The same would befall a worker that moved to another CPU. */
		.first = "4.8",
		.last = "4.9",
		.applies = run_rotates_from_worker,
		.action = MEND,
		.option = "-DDEFERRED_RESCUE=0",
	},
	{
		.first = "4.8",
		.last = "4.8",
		.action = MEND,
		.mend = preload_bit_fields,
	},
	{
		.first = "4.8",
		.last = "4.8",
		.applies = run_has_server_read_types,
		.action = NOTE,
		.text = "misreads the bit fields of DWARF 5, which we cannot mend on a compile server; if the server runs it too, compile here",
	},
	{
		.first = "4.8",
		.last = "4.8",
		.applies = run_detaches,
		.action = NOTE,
		.text = "has a staprun -A that can miss a Ctrl-C while output is flowing; press it again",
	},
	{
		.first = "5.0",
		.last = "5.6",
		.applies = run_is_bulk,
		.action = NOTE,
		.text = "has a stap-merge that crashes; leave out -b, as one stream is already in order",
	},
	{
		.first = "5.6",
		.last = "5.6",
		.surveyed = FAULT_MERGED_DELETE,
		.action = NOTE,
		.text = "may merge this handler into an earlier one on its point, and then aborts on this delete; put if (1) after the probe's point, or give -u",
	},
	{
		.first = "5.6",
		.last = "5.6",
		.surveyed = FAULT_ENDLESS_FOLD,
		.action = NOTE,
		.text = "never finishes with constant strings joined inside brackets; take the brackets away",
	},
	{
		.first = "5.6",
		.surveyed = FAULT_MERGED_NAME,
		.applies = run_merges_named_handler,
		.action = REFUSE,
		.text = "merges this handler into an earlier one on its point, and gives it that one's pn(); defer the probe, or put if (1) after its point",
	},
	{
		/* Linux 6.10 made a function of the member that bdevname() reads. */
		.signs = {
			{ RUNTIME, "../tapset/linux/dev.stp", HAS, "->bd_partno" },
			{ RUNTIME, "../tapset/linux/dev.stp", LACKS, "__bd_flags" },
			{ KERNEL, "include/linux/blk_types.h", HAS, "__bd_flags" },
		},
		.applies = run_names_disks,
		.action = NOTE,
		.text = "has a devname that does not compile for this kernel; use " FOR_DEVNAME,
	},
	{
		.action = EXPLAIN,
		.symptom = "unable to find member .*/share/systemtap/tapset/linux/(dev|ioblock)\\.stp",
		.text = STALE_TAPSET "; for devname, write " FOR_DEVNAME,
	},
	{
		.action = EXPLAIN,
		.symptom = "unable to find member .*/share/systemtap/tapset/",
		.text = STALE_TAPSET,
	},
};

const size_t registry_size = G_N_ELEMENTS(registry);
