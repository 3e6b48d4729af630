/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The stock code finds a module's functions by walking the kernel's symbols, a
 * walk that has left modules out since Linux 5.12.  The walk that SystemTap 5.1
 * adds has not named each symbol's module since 6.4.  So a probe on a module that
 * is loaded later, and any kprobe.module, is never set.  Process context.
 */
#ifndef DFR_COMPAT_MODULE_SYMBOLS_H
#define DFR_COMPAT_MODULE_SYMBOLS_H

#include <linux/kallsyms.h>
#include <linux/module.h>

/* A kernel without CONFIG_KALLSYMS_ALL cannot tell, and gives false. */
static bool dfr_name_is_shared(const char *module_name, const char *name)
{
	char self[MODULE_NAME_LEN + sizeof(":__this_module")];
	const struct mod_kallsyms *table;
	const struct module *module;
	unsigned int i, count = 0;

	snprintf(self, sizeof(self), "%s:__this_module", module_name);
	module = (const struct module *)kallsyms_lookup_name(self);
	if (!module)
		return false;
	table = rcu_dereference_sched(module->kallsyms);
	for (i = 0; i < table->num_symtab; i++)
		count +=
			!strcmp(table->strtab + table->symtab[i].st_name, name);
	return count > 1;
}

/* Such a probe's symbol is MODULE:NAME. */
static void *dfr_find_in_module(const struct stap_kprobe_probe *probe,
				const char *name)
{
	unsigned long address = kallsyms_lookup_name(probe->symbol_name);

	if (!address)
		return NULL;
	if (dfr_name_is_shared(probe->module, name)) {
		_stp_warn(
			"probe %s is not set: its module has several functions of that name; load the module first, and use module().function()",
			probe->probe->pp);
		return NULL;
	}
	return (void *)(address + probe->offset);
}

static void dfr_find_in_modules(struct stapkp_symbol_data *search)
{
	size_t i;

	for (i = 0; i < search->nprobes; i++) {
		struct stap_kprobe_probe *probe = &search->probes[i];
		const char *colon = strchr(probe->symbol_name ?: "", ':');
		struct kprobe *kprobe = probe->return_p ?
						&probe->kprobe->u.krp.kp :
						&probe->kprobe->u.kp;

		if (!colon || !probe->module || probe->registered_p ||
		    stapkp_relocate_addr(probe))
			continue;
		if (search->modname && strcmp(search->modname, probe->module))
			continue;
		preempt_disable(); /* keeps a module's symbols in place */
		kprobe->addr = dfr_find_in_module(probe, colon + 1);
		preempt_enable();
	}
}

#endif
