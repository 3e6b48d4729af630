// SPDX-License-Identifier: GPL-2.0-or-later
#include "contract.h"

#include "driver/host/files.h"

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

char *contract_missing_hooks(const char *runtime)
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

static bool has_text(const char *runtime, const char *file, const char *wanted)
{
	g_autofree char *text = file_text(runtime, file);

	return text && strstr(text, wanted);
}

bool contract_backtrace_ends_with_dwarf(const char *runtime)
{
	return has_text(runtime, "stack.c", "if (!print_addr_seen)");
}

bool contract_has_no_flush(const char *runtime)
{
	return has_text(runtime, "print_flush.c", "log->no_flush");
}
