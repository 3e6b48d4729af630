// SPDX-License-Identifier: GPL-2.0-or-later
#include "symbol_sizes.h"

#include "program.h"

#include <elfutils/libdwfl.h>
#include <string.h>

#define TABLE "\nstatic struct _stp_symbol _stp_module_"
#define ROW "\n  { 0x"
#define ROW_END "\" },"

/* A label in assembly has no size.  It is taken to reach the next, within its section. */
static uint64_t size_of(const GElf_Sym *symbol, Elf *elf, GElf_Word section,
			const struct program *program)
{
	GElf_Shdr header;

	if (!symbol->st_size)
		return gelf_getshdr(elf_getscn(elf, section), &header) ?
			       header.sh_addr + header.sh_size -
				       symbol->st_value :
			       0;
	/* After a call that never returns, a caller's address is that of the padding. */
	return symbol->st_size +
	       (program_piece(program, symbol->st_value) &&
		!program_piece(program, symbol->st_value + symbol->st_size));
}

/* From an address, as stap gives it, to the largest size of the symbols there. */
static void read_sizes(GHashTable *sizes, GHashTable *labels,
		       Dwfl_Module *module, const struct program *program)
{
	int count = dwfl_module_getsymtab(module);

	for (int i = 1; i < count; i++) {
		GElf_Word section;
		GElf_Addr address;
		GElf_Sym symbol;
		GHashTable *table;
		uint64_t size;
		Elf *elf;

		if (!dwfl_module_getsym_info(module, i, &symbol, &address,
					     &section, &elf, NULL) ||
		    section == SHN_UNDEF ||
		    (GELF_ST_TYPE(symbol.st_info) != STT_FUNC &&
		     GELF_ST_TYPE(symbol.st_info) != STT_OBJECT) ||
		    dwfl_module_relocate_address(module, &address) < 0)
			continue;
		table = symbol.st_size ? sizes : labels;
		size = size_of(&symbol, elf, section, program);
		if (size > GPOINTER_TO_SIZE(g_hash_table_lookup(
				   table, GSIZE_TO_POINTER(address))))
			g_hash_table_insert(table, GSIZE_TO_POINTER(address),
					    GSIZE_TO_POINTER(size));
	}
}

static void read_file(GHashTable *sizes, GHashTable *labels, const char *path)
{
	static const Dwfl_Callbacks callbacks = {
		.find_debuginfo = dwfl_standard_find_debuginfo,
		.section_address = dwfl_offline_section_address,
	};
	struct program *program = program_open(path);
	Dwfl *session = dwfl_begin(&callbacks);
	Dwfl_Module *module = dwfl_report_offline(session, path, path, -1);

	if (module && !dwfl_report_end(session, NULL, NULL))
		read_sizes(sizes, labels, module, program);
	dwfl_end(session);
	program_close(program);
}

/* Gives the end of the rows.  A size that is not known is 0. */
static const char *write_rows(GString *out, const char *row, const char *path)
{
	g_autoptr(GHashTable) sizes = g_hash_table_new(NULL, NULL);
	g_autoptr(GHashTable) labels = g_hash_table_new(NULL, NULL);

	read_file(sizes, labels, path);
	while (!strncmp(row, ROW, strlen(ROW))) {
		const char *end = strchrnul(row + 1, '\n');
		void *address = GSIZE_TO_POINTER(
			g_ascii_strtoull(row + strlen(ROW), NULL, 16));

		g_string_append_len(out, row,
				    end - row - (gssize)strlen(ROW_END));
		g_string_append_printf(
			out, "\\000%" G_GSIZE_MODIFIER "x" ROW_END,
			GPOINTER_TO_SIZE(
				g_hash_table_lookup(sizes, address) ?:
					g_hash_table_lookup(labels, address)));
		row = end;
	}
	return row;
}

/* NULL if the rows are the kernel's, or a kernel module's. */
static char *program_of(const char *rows, const char *root)
{
	static const char path_field[] = "\n.path = \"";
	const char *section = strstr(rows, "\n.name = ");
	const char *path = section ? strstr(section, path_field) : NULL;
	g_autofree char *quoted = NULL;
	g_autofree char *plain = NULL;

	if (!path || (!g_str_has_prefix(section, "\n.name = \".dynamic\"") &&
		      !g_str_has_prefix(section, "\n.name = \".absolute\"")))
		return NULL;
	path += strlen(path_field);
	quoted = g_strndup(path, strcspn(path, "\n") - strlen("\","));
	plain = g_strcompress(quoted);
	return g_strconcat(root, plain, NULL);
}

char *symbol_sizes_add(const char *code, const char *root)
{
	GString *out = g_string_new(SYMBOL_SIZES_MARK);
	const char *rows = code;
	bool changed = false;

	if (g_str_has_prefix(code, SYMBOL_SIZES_MARK))
		return g_string_free(out, true);
	while ((rows = strstr(rows, TABLE))) {
		g_autofree char *path = NULL;

		rows = strchrnul(rows + 1, '\n');
		path = strncmp(rows, ROW, strlen(ROW)) ? NULL :
							 program_of(rows, root);
		if (!path)
			continue;
		g_string_append_len(out, code, rows - code);
		code = write_rows(out, rows, path);
		changed = true;
	}
	g_string_append(out, code);
	return g_string_free(out, !changed);
}
