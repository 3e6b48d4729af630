/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The stock code gives an address the name of the symbol before it, however far away.
 * src/returns/symbol_sizes.c has put each size, in hex, after the end of a program's names.
 * Any context.
 */
#ifndef DFR_COMPAT_SYMBOL_SIZES_H
#define DFR_COMPAT_SYMBOL_SIZES_H

static const char *dfr_stock_lookup(unsigned long address, unsigned long *size,
				    unsigned long *offset, const char **file,
				    struct task_struct *task);

static const char *dfr_lookup_within(unsigned long address, unsigned long *size,
				     unsigned long *offset, const char **file,
				     struct task_struct *task);

/* The first word tells the function's definition from the call of it. */
#define _stp_kallsyms_lookup(first, ...) DFR_LOOKUP_##first, __VA_ARGS__)
#define DFR_LOOKUP_unsigned dfr_stock_lookup(unsigned
#define DFR_LOOKUP_address dfr_lookup_within(address
#include "stock-sym.c"
#undef _stp_kallsyms_lookup

/* With no name, the offset and the size are those of the file's mapping. */
static const char *dfr_lookup_within(unsigned long address, unsigned long *size,
				     unsigned long *offset, const char **file,
				     struct task_struct *task)
{
	const char *name = dfr_stock_lookup(address, size, offset, file, task);
	unsigned long start = 0, end = 0, limit;

	if (!name || !task)
		return name;
	limit = simple_strtoul(name + strlen(name) + 1, NULL, 16);
	if (!limit || *offset < limit)
		return name;
	_stp_umod_lookup(address, task, NULL, NULL, &start, &end);
	*offset = address - start;
	*size = end - start;
	return NULL;
}

#endif
