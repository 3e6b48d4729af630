// SPDX-License-Identifier: GPL-2.0-or-later
#include "image.h"

#include <dwarf.h>
#include <elfutils/libdwfl.h>
#include <err.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

struct image {
	Dwfl *dwfl;
	Dwfl_Module *module;
	struct image_symbol *symbols;
	GHashTable *by_name; /* the names are libdw's */
};

/* The standard search can ask a debuginfod server; this one stays local. */
static int
no_other_file(Dwfl_Module *module G_GNUC_UNUSED, void **data G_GNUC_UNUSED,
	      const char *name G_GNUC_UNUSED, Dwarf_Addr base G_GNUC_UNUSED,
	      const char *file G_GNUC_UNUSED, const char *link G_GNUC_UNUSED,
	      GElf_Word crc G_GNUC_UNUSED, char **found G_GNUC_UNUSED)
{
	return -1;
}

static const Dwfl_Callbacks callbacks = {
	.find_debuginfo = no_other_file,
	.section_address = dwfl_offline_section_address,
};

static void index_symbols(struct image *image, int count)
{
	image->symbols = g_new0(struct image_symbol, count);
	for (int i = 1; i < count; i++) {
		struct image_symbol *symbol = &image->symbols[i];
		GElf_Word section;
		GElf_Addr address;
		GElf_Sym entry;
		const char *name =
			dwfl_module_getsym_info(image->module, i, &entry,
						&address, &section, NULL, NULL);

		if (!name || section == SHN_UNDEF ||
		    GELF_ST_TYPE(entry.st_info) == STT_OBJECT ||
		    GELF_ST_TYPE(entry.st_info) == STT_FILE)
			continue;
		symbol->address = address;
		symbol->size = entry.st_size;
		symbol->namesake = image_symbol(image, name);
		g_hash_table_insert(image->by_name, (char *)name, symbol);
	}
}

struct image *image_open(const char *path)
{
	struct image *image = g_new0(struct image, 1);
	int count = -1;

	image->by_name = g_hash_table_new(g_str_hash, g_str_equal);
	image->dwfl = dwfl_begin(&callbacks);
	image->module = dwfl_report_offline(image->dwfl, path, path, -1);
	if (image->module && !dwfl_report_end(image->dwfl, NULL, NULL))
		count = dwfl_module_getsymtab(image->module);
	if (count < 0) {
		warnx("cannot read the symbols of %s: %s", path,
		      dwfl_errmsg(-1));
		image_free(image);
		return NULL;
	}
	index_symbols(image, count);
	return image;
}

const struct image_symbol *image_symbol(const struct image *image,
					const char *name)
{
	return g_hash_table_lookup(image->by_name, name);
}

static void add_frame(GPtrArray *frames, const char *function, const char *file,
		      int line)
{
	g_ptr_array_add(frames, g_strdup_printf("%s at %s:%d", function ?: "??",
						file ?: "??", line));
}

static Dwarf_Word number(Dwarf_Die *die, unsigned int name)
{
	Dwarf_Attribute attribute;
	Dwarf_Word value;

	if (dwarf_formudata(dwarf_attr(die, name, &attribute), &value))
		return 0;
	return value;
}

/*
 * Finds the child of a scope that holds an address.  dwarf_getscopes() would
 * not do: past an inlined function it follows the definition, not the call.
 */
static bool enter_scope(Dwarf_Die *scope, Dwarf_Addr address)
{
	Dwarf_Die child;

	if (dwarf_child(scope, &child))
		return false;
	do {
		if (dwarf_haspc(&child, address) == 1) {
			*scope = child;
			return true;
		}
	} while (!dwarf_siblingof(&child, &child));
	return false;
}

void image_frames(struct image *image, uint64_t address, const char *symbol,
		  GPtrArray *frames)
{
	g_autoptr(GArray) calls = g_array_new(false, false, sizeof(Dwarf_Die));
	Dwarf_Files *files = NULL;
	Dwarf_Die *unit, scope;
	const char *file;
	Dwarf_Addr bias;
	int line = 0;

	unit = dwfl_module_addrdie(image->module, address, &bias);
	file = dwfl_lineinfo(dwfl_module_getsrc(image->module, address), NULL,
			     &line, NULL, NULL, NULL);
	if (!unit || !file)
		return;

	for (scope = *unit; enter_scope(&scope, address - bias);) {
		if (dwarf_tag(&scope) == DW_TAG_inlined_subroutine)
			g_array_append_val(calls, scope);
		else if (dwarf_tag(&scope) == DW_TAG_subprogram)
			symbol = dwarf_diename(&scope) ?: symbol;
	}

	dwarf_getsrcfiles(unit, &files, NULL);
	for (size_t i = calls->len; i--;) {
		Dwarf_Die *call = &g_array_index(calls, Dwarf_Die, i);

		add_frame(frames, dwarf_diename(call), file, line);
		file = dwarf_filesrc(files, number(call, DW_AT_call_file), NULL,
				     NULL);
		line = (int)number(call, DW_AT_call_line);
	}
	add_frame(frames, symbol, file, line);
}

void image_free(struct image *image)
{
	if (!image)
		return;
	g_hash_table_unref(image->by_name);
	g_free(image->symbols);
	dwfl_end(image->dwfl);
	g_free(image);
}
