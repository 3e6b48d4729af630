// SPDX-License-Identifier: GPL-2.0-or-later
/* A copy of a kernel module, with DWARF added. */
#include "writer.h"

#include <elfutils/libdwelf.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

static bool unpack(const char *from, const char *to, GError **error)
{
	int fd = open(from, O_RDONLY | O_CLOEXEC);
	Elf *elf = fd < 0 ? NULL : dwelf_elf_begin(fd);
	size_t size = 0;
	const char *bytes = elf ? elf_rawfile(elf, &size) : NULL;
	bool copied = bytes && elf_kind(elf) == ELF_K_ELF ?
			      g_file_set_contents_full(to, bytes, (gssize)size,
						       G_FILE_SET_CONTENTS_NONE,
						       0600, error) :
			      give_up(error, "cannot read the module %s", from);

	elf_end(elf);
	if (fd >= 0)
		close(fd);
	return copied;
}

/* A module's types refer to the kernel's. */
static bool read_types(struct description *d, const char *base_path,
		       const char *path, const char *shown, GError **error)
{
	struct btf *base = btf__parse_raw(base_path);

	d->btf = base ? btf__parse_elf_split(path, base) : NULL;
	if (d->btf)
		return fits_its_base(d->btf) ||
		       give_up(error,
			       "the BTF of the module %s was made for another build of the kernel, as happens between an upgrade and a reboot",
			       shown);
	btf__free(base);
	return give_up(error, "the module %s has no BTF that fits this kernel",
		       shown);
}

/* Gives the symbol table's section. */
static size_t find_code(Elf *elf, struct description *d)
{
	Elf_Scn *section = NULL;
	GElf_Shdr header = { 0 };
	GElf_Sym symbol;

	while (header.sh_type != SHT_SYMTAB &&
	       (section = elf_nextscn(elf, section)))
		gelf_getshdr(section, &header);
	for (int i = 0; gelf_getsym(elf_getdata(section, NULL), i, &symbol);
	     i++) {
		struct code code = {
			.name = elf_strptr(elf, header.sh_link, symbol.st_name),
			.global = GELF_ST_BIND(symbol.st_info) != STB_LOCAL,
			.index = (size_t)i,
		};

		if (GELF_ST_TYPE(symbol.st_info) == STT_FUNC && code.name &&
		    symbol.st_shndx != SHN_UNDEF)
			g_array_append_val(d->code, code);
	}
	return elf_ndxscn(section);
}

/* libelf moves a section only once it has read it.  The old DWARF loses its names. */
static GString *take_names(Elf *elf)
{
	Elf_Scn *section = NULL;
	GString *names;
	Elf_Data *data;
	size_t index = 0;

	while ((section = elf_nextscn(elf, section)))
		elf_flagdata(elf_getdata(section, NULL), ELF_C_SET,
			     ELF_F_DIRTY);
	elf_getshdrstrndx(elf, &index);
	data = elf_getdata(elf_getscn(elf, index), NULL);
	names = g_string_new_len(data->d_buf, (gssize)data->d_size);
	for (size_t at = 0; at < names->len; at++)
		if (g_str_has_prefix(names->str + at, ".debug_"))
			names->str[at] = '_';
	return names;
}

static bool extend(Elf *elf, struct description *d, const char *path,
		   GError **error)
{
	g_autoptr(GString) names = take_names(elf);
	GElf_Shdr header = { .sh_type = SHT_RELA,
			     .sh_flags = SHF_INFO_LINK,
			     .sh_link = (Elf64_Word)find_code(elf, d),
			     .sh_entsize = sizeof(Elf64_Rela) };
	g_autofree Elf64_Rela *relocations = NULL;

	describe_code(d);
	relocations = g_new0(Elf64_Rela, d->uses->len);
	for (guint i = 0; i < d->uses->len; i++) {
		const struct use *use = &g_array_index(d->uses, struct use, i);

		relocations[i].r_offset = use->offset;
		relocations[i].r_info =
			ELF64_R_INFO(use->index, d->convention->relocation);
	}
	header.sh_info = (Elf64_Word)elf_ndxscn(add_dwarf(elf, names, d));
	header.sh_size = d->uses->len * header.sh_entsize;
	add_section(elf, names, ".rela.debug_info", header, relocations);
	return finish_elf(elf, names, path, error);
}

static bool add_types(struct description *d, const char *path, GError **error)
{
	int fd = open(path, O_RDWR | O_CLOEXEC);
	Elf *elf = fd < 0 ? NULL : elf_begin(fd, ELF_C_RDWR, NULL);
	bool written = elf ? extend(elf, d, path, error) :
			     give_up(error, "cannot write %s", path);

	elf_end(elf);
	if (fd >= 0)
		close(fd);
	return written;
}

bool btf_write_module(const struct btf_kernel *kernel, const char *from,
		      const char *to, GError **error)
{
	g_autofree char *draft = g_strconcat(to, ".new", NULL);
	struct description d;
	bool written;

	description_init(&d, kernel);
	written = unpack(from, draft, error) &&
		  read_types(&d, kernel->types, draft, from, error) &&
		  add_types(&d, draft, error) && write_lists(&d, to, error) &&
		  (!rename(draft, to) || give_up(error, "cannot write %s: %s",
						 to, g_strerror(errno)));
	unlink(draft);
	description_clear(&d);
	return written;
}
