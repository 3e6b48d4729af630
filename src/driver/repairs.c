// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Faults are recognised by the text that causes them, not by version numbers:
 * distributions carry fixes back, to SystemTap and to the kernel alike.
 */
#include "repairs.h"

#include "files.h"

#define MAX_SIGNS 4

/* A file that cannot be read shows no sign, and so turns on no repair. */
struct sign {
	enum {
		RUNTIME,
		KERNEL
	} tree;
	const char *file;
	enum {
		HAS,
		LACKS
	} test;
	const char *text;
};

static const struct diagnosis {
	struct repair repair;
	struct sign signs[MAX_SIGNS]; /* all must show */
} diagnoses[] = {
	{
		{ "-DDEFERRED_FIX_TASK_WORK",
		  "no script compiles, since the kernel renamed task_work_cancel" },
		{
			{ RUNTIME, "stp_task_work.c", HAS, "task_work_cancel" },
			{ RUNTIME, "stp_task_work.c", LACKS,
			  "task_work_cancel_func" },
			{ KERNEL, "include/linux/task_work.h", HAS,
			  "task_work_cancel_func" },
		},
	},
	{
		{ "-DDEFERRED_FIX_RELAY",
		  "output is dropped at the end of a relay sub-buffer" },
		{
			{ RUNTIME, "print_flush.c", HAS,
			  "_stp_data_write_reserve(hlen+len" },
			{ RUNTIME, "print_flush.c", LACKS, "switch_subbuf" },
		},
	},
	{
		{ "-DDEFERRED_FIX_USER_READS",
		  "user memory cannot be read outside task context" },
		{
			{ RUNTIME, "linux/addr-map.c", HAS,
			  "#if !defined(in_task)\n" },
			{ RUNTIME, "linux/addr-map.c", HAS,
			  "#if defined(user_addr_max)" },
			{ KERNEL, "include/linux/uaccess.h", LACKS,
			  "user_addr_max" },
			{ KERNEL, "arch/ARCH/include/asm/uaccess.h", LACKS,
			  "user_addr_max" },
		},
	},
	{
		{ "-DDEFERRED_FIX_LONG_PATHS",
		  "a library with a long path is not forgotten when it is unloaded" },
		{
			{ RUNTIME, "vma.c", HAS, "strcmp(ori_path" },
		},
	},
	{
		{ "-DDEFERRED_FIX_RT_MAPPINGS",
		  "libraries are misplaced, since PREEMPT_RT reverses the reports of an mmap" },
		{
			{ RUNTIME, "stp_utrace.c", HAS,
			  "#define STP_UTRACE_USE_TASK_WORK_QUEUE" },
			{ KERNEL, ".config", HAS, "\nCONFIG_PREEMPT_RT=y" },
		},
	},
	{
		{ "-DDEFERRED_FIX_MODULE_SYMBOLS",
		  "kprobe.module never fires, nor does a probe on a module that is loaded later" },
		{
			{ RUNTIME, "linux/kprobes.c", HAS,
			  " kallsyms_on_each_symbol(stapkp_symbol_callback, &sd)" },
		},
	},
	{
		{ "-DDEFERRED_FIX_OVERLAY_INODES",
		  "a program on overlayfs cannot be probed" },
		{
			{ RUNTIME, "linux/uprobes-inode.c", HAS,
			  "rc = _stp_usermodule_check(" },
			{ RUNTIME, "linux/uprobes-inode.c", LACKS,
			  "d_real_inode" },
		},
	},
	{
		{ "-DDEFERRED_FIX_OVERLAY_PATHS",
		  "a mapped file on overlayfs is not known by its path" },
		{
			{ RUNTIME, "linux/task_finder2.c", HAS,
			  "path_get(&vma_cache_p->f_path)" },
			{ RUNTIME, "linux/task_finder2.c", LACKS,
			  "file_user_path" },
			{ KERNEL, "include/linux/fs.h", HAS, "file_user_path" },
		},
	},
	{
		{ "-DDEFERRED_FIX_UPROBES",
		  "no module loads, since the kernel changed how uprobes are registered" },
		{
			{ RUNTIME, "linux/uprobes-inode.c", HAS,
			  "uprobe_unregister" },
			{ RUNTIME, "linux/uprobes-inode.c", LACKS,
			  "uprobe_unregister_nosync" },
			{ KERNEL, "include/linux/uprobes.h", HAS,
			  "uprobe_unregister_nosync" },
		},
	},
	{
		{ "-DDEFERRED_FIX_ENTRY_DATA",
		  "a plain $variable in a return probe does not compile" },
		{
			{ RUNTIME, "../tapset/linux/kretprobe.stp", HAS,
			  "pi->rp->data_size" },
			{ RUNTIME, "../tapset/linux/kretprobe.stp", LACKS,
			  "get_kretprobe(" },
			{ RUNTIME, "linux/regs.c", HAS, "get_kretprobe(" },
			{ KERNEL, "include/linux/kprobes.h", HAS,
			  "get_kretprobe(" },
		},
	},
	{
		{ "-DDEFERRED_FIX_LOCAL_CLOCK",
		  "local_clock_ns() gives the wall time" },
		{
			{ RUNTIME, "linux/autoconf-local-clock.c", LACKS,
			  "<linux/sched/clock.h>" },
			{ KERNEL, "include/linux/sched/clock.h", HAS,
			  "local_clock" },
		},
	},
	{
		{ "-DDEFERRED_FIX_RETURN_ADDRESS",
		  "a return probe cannot be set, since DWARF starts a function after ftrace's instructions" },
		{
			{ RUNTIME, "linux/kprobes.c", HAS,
			  "register_kretprobe(" },
			{ KERNEL, ".config", HAS, "\nCONFIG_ARM64=y" },
		},
	},
	{
		{ "-DDEFERRED_FIX_LONG_STRINGS",
		  "no script compiles with a MAXSTRINGLEN of 2048 or more" },
		{
			{ RUNTIME, "handler-error.h", HAS,
			  "char buf[MAXSTRINGLEN]" },
		},
	},
	{
		/*
		 * The fault is in code that stap itself writes, so the runtime
		 * shows only its age.  The flag is harmless where not needed.
		 */
		{ "-BCFLAGS_MODULE=$(if $(findstring /tracequery_kmod_,$(obj)),-Wno-error)",
		  "no tracepoint is found, since stap redefines the kernel's COUNT_ARGS" },
		{
			{ RUNTIME, "linux/uprobes-inode.c", LACKS,
			  "uprobe_unregister_nosync" },
			{ KERNEL, "include/linux/args.h", HAS, "COUNT_ARGS" },
		},
	},
};

/* What runtime/ wraps or calls.  A NULL name asks only for the file. */
static const struct hook {
	const char *file, *name;
} hooks[] = {
	{ "common_probe_context.h", NULL },
	{ "linux/addr-map.c", "lookup_bad_addr" },
	{ "linux/kprobes.c", "stapkp_init" },
	{ "linux/loc2c-runtime.h", "_stp_deref_nofault_" },
	{ "linux/probe_lock.h", "stp_lock_probe" },
	{ "linux/probe_lock.h", "stp_unlock_probe" },
	{ "linux/runtime.h", "stp_synchronize_sched" },
	{ "linux/runtime_context.h", "_stp_runtime_context_wait" },
	{ "linux/runtime_context.h", "_stp_runtime_contexts_alloc" },
	{ "linux/runtime_context.h", "_stp_runtime_contexts_free" },
	{ "linux/runtime_context.h", "_stp_runtime_entryfn_get_context" },
	{ "linux/runtime_context.h", "_stp_runtime_entryfn_put_context" },
	{ "print_flush.c", "__stp_print_flush" },
	{ "probe_lock.h", NULL },
	{ "transport/relay_v2.c", "_stp_relay_data" },
};

static bool sign_shows(const struct sign *sign, const char *runtime,
		       const struct kernel *kernel)
{
	g_autofree char *text = sign->tree == RUNTIME ?
					file_text(runtime, sign->file) :
					kernel_header(kernel, sign->file);

	return text && (strstr(text, sign->text) ? HAS : LACKS) == sign->test;
}

static bool fault_shows(const struct diagnosis *diagnosis, const char *runtime,
			const GPtrArray *kernels)
{
	for (guint k = 0; k < kernels->len; k++)
		for (int i = 0; i < MAX_SIGNS && diagnosis->signs[i].file; i++)
			if (!sign_shows(&diagnosis->signs[i], runtime,
					kernels->pdata[k]))
				return false;
	return true;
}

GPtrArray *repairs_needed(const char *runtime, const GPtrArray *kernels)
{
	GPtrArray *needed = g_ptr_array_new();

	for (size_t i = 0; i < G_N_ELEMENTS(diagnoses); i++)
		if (fault_shows(&diagnoses[i], runtime, kernels))
			g_ptr_array_add(needed, (void *)&diagnoses[i].repair);
	return needed;
}

bool repairs_backtrace_ends_with_dwarf(const char *runtime)
{
	static const struct sign sign = { RUNTIME, "stack.c", HAS,
					  "if (!print_addr_seen)" };

	return sign_shows(&sign, runtime, NULL);
}

bool repairs_has_no_flush(const char *runtime)
{
	static const struct sign sign = { RUNTIME, "print_flush.c", HAS,
					  "log->no_flush" };

	return sign_shows(&sign, runtime, NULL);
}

bool repairs_has_old_housekeeping(const struct kernel *kernel)
{
	static const struct sign sign = { KERNEL,
					  "include/linux/sched/isolation.h",
					  LACKS, "HK_TYPE_" };

	return sign_shows(&sign, NULL, kernel);
}

char *repairs_missing_hooks(const char *runtime)
{
	GString *missing = g_string_new(NULL);

	for (size_t i = 0; i < G_N_ELEMENTS(hooks); i++) {
		const struct hook *hook = &hooks[i];
		g_autofree char *text = file_text(runtime, hook->file);

		if (text && (!hook->name || strstr(text, hook->name)))
			continue;
		if (missing->len)
			g_string_append(missing, ", ");
		if (hook->name)
			g_string_append_printf(missing, "%s in ", hook->name);
		g_string_append(missing, hook->file);
	}
	return g_string_free(missing, !missing->len);
}
