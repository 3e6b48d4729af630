/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * On arm64, GCC's DWARF starts a function after the instructions that ftrace patches,
 * and the kernel takes a return probe only at the symbol itself.  Those instructions
 * leave the arguments and the return address as they were.  Process context.
 */
#ifndef DFR_COMPAT_RETURN_ADDRESS_H
#define DFR_COMPAT_RETURN_ADDRESS_H

#include <linux/kallsyms.h>
#include <linux/kprobes.h>

/* A landing pad, and two for ftrace. */
#define DFR_LONGEST_PREAMBLE 12

static int dfr_register_at_symbol(struct kretprobe *probe)
{
	char name[KSYM_SYMBOL_LEN];
	unsigned long offset;
	const char *plus;

	sprint_symbol(name, (unsigned long)probe->kp.addr);
	plus = strchr(name, '+');
	if (plus && sscanf(plus, "+%lx", &offset) == 1 &&
	    offset <= DFR_LONGEST_PREAMBLE)
		probe->kp.addr = (void *)probe->kp.addr - offset;
	return register_kretprobe(probe);
}

#endif
