// SPDX-License-Identifier: GPL-2.0-or-later
/* A vmlinux with the kernel's symbols, build id and types, and none of its code. */
#include "writer.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

/*
 * stap counts from _stext, so any place will do.  With a fixed one the file is
 * the same after each boot, and does not tell where the kernel really is.
 */
#define STEXT 0xffffffff81000000

struct symbol {
	guint64 address;
	char type;
	const char *name;
};

struct image {
	char *text;	 /* of the list, which the names point into */
	GArray *symbols; /* by address */
	GString *names, *strings;
	GArray *table; /* of Elf64_Sym */
	char *notes;
	size_t notes_size;
};

static void image_clear(struct image *image)
{
	g_free(image->text);
	g_array_unref(image->symbols);
	g_string_free(image->names, true);
	g_string_free(image->strings, true);
	g_array_unref(image->table);
	g_free(image->notes);
}

static struct symbol *symbol_at(const struct image *image, guint index)
{
	return &g_array_index(image->symbols, struct symbol, index);
}

static guint64 address_of(const struct image *image, const char *name)
{
	for (guint i = 0; i < image->symbols->len; i++)
		if (g_str_equal(symbol_at(image, i)->name, name))
			return symbol_at(image, i)->address;
	return 0;
}

static bool is_code(const struct symbol *symbol)
{
	return strchr("tTwW", symbol->type);
}

/* Keeps the kernel's own: no module's, and no offset of a per-CPU variable. */
static bool read_symbols(struct image *image, const char *path, GError **error)
{
	guint64 stext;
	char *rest;

	if (!g_file_get_contents(path, &image->text, NULL, error))
		return false;
	for (char *line = strtok_r(image->text, "\n", &rest); line;
	     line = strtok_r(NULL, "\n", &rest)) {
		struct symbol symbol = { .address = g_ascii_strtoull(
						 line, &line, 16) };

		if (strlen(line) < 4 || strchr(line, '[') ||
		    (gint64)symbol.address >= 0)
			continue;
		symbol.type = line[1];
		symbol.name = line + 3;
		g_array_append_val(image->symbols, symbol);
	}
	stext = address_of(image, "_stext");
	if (!stext)
		return give_up(
			error,
			"%s hides the kernel's addresses; run as root, with kernel.kptr_restrict below 2",
			path);
	for (guint i = 0; i < image->symbols->len; i++)
		symbol_at(image, i)->address += STEXT - stext;
	return true;
}

static bool write_map(const struct image *image, const char *folder,
		      GError **error)
{
	g_autofree char *path = g_build_filename(folder, "System.map", NULL);
	g_autoptr(GString) text = g_string_new(NULL);

	for (guint i = 0; i < image->symbols->len; i++) {
		const struct symbol *symbol = symbol_at(image, i);

		g_string_append_printf(
			text, "%016" G_GINT64_MODIFIER "x %c %s\n",
			symbol->address, symbol->type, symbol->name);
	}
	return write_text(path, text, error);
}

/* stap refuses to probe a section whose name starts with .init. */
static void add_memory(Elf *elf, struct image *image)
{
	guint64 first = symbol_at(image, 0)->address;
	guint64 end = symbol_at(image, image->symbols->len - 1)->address + 1;
	guint64 init = address_of(image, "_sinittext") ?: end;
	guint64 data = address_of(image, "__init_end") ?: end;
	const guint64 bounds[] = { first, init, data, end };
	static const char *const names[] = { ".text", ".init.text", ".data" };
	GElf_Phdr segment = { .p_type = PT_LOAD,
			      .p_vaddr = first,
			      .p_memsz = end - first,
			      .p_align = 1 };

	gelf_newphdr(elf, 1);
	gelf_update_phdr(elf, 0, &segment);
	for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
		add_section(elf, image->names, names[i],
			    (GElf_Shdr){ .sh_type = SHT_NOBITS,
					 .sh_flags = SHF_ALLOC | SHF_EXECINSTR,
					 .sh_addr = bounds[i],
					 .sh_size = bounds[i + 1] - bounds[i] },
			    NULL);
}

static Elf64_Section section_of(Elf *elf, guint64 address)
{
	Elf_Scn *section = elf_nextscn(elf, NULL);
	GElf_Shdr header;

	while (gelf_getshdr(section, &header) &&
	       address - header.sh_addr >= header.sh_size)
		section = elf_nextscn(elf, section);
	return (Elf64_Section)elf_ndxscn(section);
}

static void add_symbol(Elf *elf, struct image *image, guint index)
{
	const struct symbol *symbol = symbol_at(image, index);
	Elf64_Sym entry = {
		.st_name = (Elf64_Word)image->strings->len,
		.st_info = ELF64_ST_INFO(
			g_ascii_isupper(symbol->type) ? STB_GLOBAL : STB_LOCAL,
			is_code(symbol) ? STT_FUNC : STT_OBJECT),
		.st_shndx = section_of(elf, symbol->address),
		.st_value = symbol->address,
	};

	while (!entry.st_size && ++index < image->symbols->len)
		entry.st_size =
			symbol_at(image, index)->address - symbol->address;
	g_string_append_len(image->strings, symbol->name,
			    (gssize)strlen(symbol->name) + 1);
	g_array_append_val(image->table, entry);
}

static void add_symbols(Elf *elf, struct image *image)
{
	GElf_Shdr header = { .sh_type = SHT_SYMTAB,
			     .sh_entsize = sizeof(Elf64_Sym) };

	g_array_set_size(image->table, 1);
	/* ELF wants the local ones first. */
	for (int global = 0; global < 2; global++) {
		header.sh_info = image->table->len;
		for (guint i = 0; i < image->symbols->len; i++)
			if (g_ascii_isupper(symbol_at(image, i)->type) ==
			    global)
				add_symbol(elf, image, i);
	}
	header.sh_size = image->table->len * header.sh_entsize;
	header.sh_link = (Elf64_Word)elf_ndxscn(
		add_section(elf, image->names, ".strtab",
			    (GElf_Shdr){ .sh_type = SHT_STRTAB,
					 .sh_size = image->strings->len },
			    image->strings->str));
	add_section(elf, image->names, ".symtab", header, image->table->data);
}

/* The module then refuses any kernel but this very build. */
static void add_notes(Elf *elf, struct image *image)
{
	GElf_Shdr header = { .sh_type = SHT_NOTE,
			     .sh_flags = SHF_ALLOC,
			     .sh_addr = address_of(image, "__start_notes"),
			     .sh_size = image->notes_size,
			     .sh_addralign = 4 };

	if (header.sh_addr)
		add_section(elf, image->names, ".notes", header, image->notes);
}

static bool write_elf(struct image *image, const struct description *d,
		      const char *path, GError **error)
{
	int fd = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
	GElf_Ehdr header = { .e_ident = { [EI_DATA] = ELFDATA2LSB },
			     .e_type = ET_EXEC,
			     .e_machine = d->convention->machine,
			     .e_version = EV_CURRENT };
	bool written;
	Elf *elf;

	if (fd < 0)
		return give_up(error, "cannot write %s: %s", path,
			       g_strerror(errno));
	elf = elf_begin(fd, ELF_C_WRITE, NULL);
	gelf_newehdr(elf, ELFCLASS64);
	gelf_update_ehdr(elf, &header);
	add_memory(elf, image);
	add_symbols(elf, image);
	add_notes(elf, image);
	add_dwarf(elf, image->names, d);
	written = finish_elf(elf, image->names, path, error);
	elf_end(elf);
	close(fd);
	return written;
}

static bool read_kernel(struct image *image, struct description *d,
			const struct btf_kernel *kernel, GError **error)
{
	d->btf = btf__parse_raw(kernel->types);
	if (!d->btf)
		return give_up(error, "cannot read the BTF in %s: %s",
			       kernel->types, g_strerror(errno));
	if (!g_file_get_contents(kernel->notes, &image->notes,
				 &image->notes_size, error) ||
	    !read_symbols(image, kernel->symbols, error))
		return false;
	for (guint i = 0; i < image->symbols->len; i++) {
		const struct symbol *symbol = symbol_at(image, i);
		struct code code = { .name = symbol->name,
				     .global = g_ascii_isupper(symbol->type),
				     .address = symbol->address };

		if (is_code(symbol))
			g_array_append_val(d->code, code);
	}
	describe_code(d);
	return true;
}

bool btf_write_kernel(const struct btf_kernel *kernel, const char *folder,
		      GError **error)
{
	g_autofree char *path = g_build_filename(folder, "vmlinux", NULL);
	struct image image = {
		.symbols = g_array_new(false, false, sizeof(struct symbol)),
		.names = g_string_new_len("", 1),
		.strings = g_string_new_len("", 1),
		.table = g_array_new(false, true, sizeof(Elf64_Sym)),
	};
	struct description d;
	bool written;

	description_init(&d, kernel);
	written = read_kernel(&image, &d, kernel, error) &&
		  write_map(&image, folder, error) &&
		  write_elf(&image, &d, path, error) &&
		  write_lists(&d, path, error);
	description_clear(&d);
	image_clear(&image);
	return written;
}
