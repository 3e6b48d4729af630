// SPDX-License-Identifier: GPL-2.0-or-later
#include "kallsyms.h"

#include <err.h>
#include <glib.h>
#include <stdio.h>
#include <string.h>

#define PAGE 4096

struct kallsyms {
	GArray *symbols; /* of struct kallsym, by address */
	GStringChunk *names;
	uint64_t text_start;
	bool has_text_start;
};

/* The linker's labels for where code ends have the type of code. */
static bool marks_end(const char *name)
{
	return !strcmp(name, "_etext") || !strcmp(name, "_einittext") ||
	       g_str_has_suffix(name, "_text_end");
}

/* line: ADDRESS TYPE NAME [ "[" MODULE "]" ] */
static void add_symbol(struct kallsyms *table, char *line)
{
	char *rest, *end;
	const char *address = strtok_r(line, " \t\r\n", &rest);
	const char *type = strtok_r(NULL, " \t\r\n", &rest);
	const char *name = strtok_r(NULL, " \t\r\n", &rest);
	const char *module = strtok_r(NULL, " \t\r\n[]", &rest);
	struct kallsym symbol = { 0 };

	if (!name)
		return;
	symbol.address = g_ascii_strtoull(address, &end, 16);
	if (*end)
		return;
	symbol.name = g_string_chunk_insert(table->names, name);
	symbol.code = strchr("tTwW", type[0]) && !marks_end(name);
	if (module) {
		symbol.module =
			g_string_chunk_insert_const(table->names, module);
	} else if (!strcmp(name, "_stext")) {
		table->text_start = symbol.address;
		table->has_text_start = true;
	}
	g_array_append_val(table->symbols, symbol);
}

static int by_address(const void *left, const void *right)
{
	const struct kallsym *a = left, *b = right;

	return (a->address > b->address) - (a->address < b->address);
}

struct kallsyms *kallsyms_read(const char *path)
{
	FILE *file = strcmp(path, "-") != 0 ? fopen(path, "re") : stdin;
	g_autofree char *line = NULL;
	struct kallsyms *table;
	size_t capacity = 0;
	bool failed;

	if (!file) {
		warn("cannot open %s", path);
		return NULL;
	}
	table = g_new0(struct kallsyms, 1);
	table->symbols = g_array_new(false, false, sizeof(struct kallsym));
	table->names = g_string_chunk_new(1 << 16);
	/* A last line with no end may have lost a part of its name. */
	while (getline(&line, &capacity, file) > 0 && !feof(file))
		add_symbol(table, line);
	failed = ferror(file);
	if (failed)
		warn("cannot read %s", path);
	fclose(file);
	g_array_sort(table->symbols, by_address);

	if (!failed && table->text_start)
		return table;
	if (table->has_text_start && !table->text_start)
		warnx("%s: the addresses are hidden; copy /proc/kallsyms as root",
		      path);
	else if (!failed)
		warnx("%s: no _stext here; expected a copy of /proc/kallsyms",
		      path);
	kallsyms_free(table);
	return NULL;
}

uint64_t kallsyms_text_start(const struct kallsyms *table)
{
	return table->text_start;
}

const struct kallsym *kallsyms_find(const struct kallsyms *table,
				    uint64_t address)
{
	const struct kallsym *symbols =
		&g_array_index(table->symbols, struct kallsym, 0);
	size_t low = 0, high = table->symbols->len;
	const struct kallsym *found = NULL;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (symbols[middle].address <= address)
			low = middle + 1;
		else
			high = middle;
	}
	if (!low)
		return NULL;
	/* Of several names for one address, the kernel prints the first. */
	for (size_t i = low;
	     i-- && symbols[i].address == symbols[low - 1].address;)
		if (symbols[i].code)
			found = &symbols[i];
	if (!found)
		return NULL;
	/*
	 * The table gives no sizes.  After a module's last function may come code that
	 * it does not list, but not before the next page, which is at worst a guard.
	 */
	if (low < table->symbols->len && symbols[low].module == found->module &&
	    (symbols[low].code || !found->module))
		return found;
	return address / PAGE - found->address / PAGE <= 1 ? found : NULL;
}

void kallsyms_free(struct kallsyms *table)
{
	if (!table)
		return;
	g_array_unref(table->symbols);
	g_string_chunk_free(table->names);
	g_free(table);
}
