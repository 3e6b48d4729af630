// SPDX-License-Identifier: GPL-2.0-or-later
#include "debuginfo.h"

#include <elfutils/libdwelf.h>
#include <elfutils/libdwfl.h>
#include <fcntl.h>
#include <unistd.h>

/* As in stap's setupdwfl.cxx. */
#define USUAL_PATH \
	"+:.debug:/usr/lib/debug:/var/cache/abrt-di/usr/lib/debug:build"

/* libdwfl's callback takes no argument of ours. */
static char *found;

static bool has_dwarf(Elf *elf)
{
	Elf_Scn *section = NULL;
	size_t names = 0;
	GElf_Shdr header;

	elf_getshdrstrndx(elf, &names);
	while ((section = elf_nextscn(elf, section)) &&
	       gelf_getshdr(section, &header)) {
		const char *name = elf_strptr(elf, names, header.sh_name) ?: "";

		if (g_str_has_suffix(name, "debug_info") ||
		    g_str_equal(name, ".gnu_debuglink"))
			return true;
	}
	return false;
}

bool debuginfo_is_in(const char *path)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	bool answer;
	Elf *elf;

	if (fd < 0)
		return false;
	elf_version(EV_CURRENT);
	elf = dwelf_elf_begin(fd);
	answer = elf && has_dwarf(elf);
	elf_end(elf);
	close(fd);
	return answer;
}

/* It is first asked whether to look, and then whether to take what it found. */
static int note_kernel(const char *module, const char *file)
{
	if (!g_str_equal(module, "kernel"))
		return -1;
	found = g_strdup(file);
	return file ? -1 : 1;
}

static char *search_path(char **env)
{
	return (char *)g_environ_getenv(env, "SYSTEMTAP_DEBUGINFO_PATH") ?:
		       USUAL_PATH;
}

/* Called for the debuginfo, and again for what dwz has moved out of that. */
static int note_debug_file(Dwfl_Module *module, void **files, const char *name,
			   Dwarf_Addr base, const char *path, const char *link,
			   GElf_Word crc, char **debug_path)
{
	int fd = dwfl_standard_find_debuginfo(module, files, name, base, path,
					      link, crc, debug_path);

	if (fd >= 0 && *debug_path)
		g_ptr_array_add(*files, g_strdup(*debug_path));
	return fd;
}

bool debuginfo_list_files(const char *path, char **env, GPtrArray *files)
{
	char *search = search_path(env);
	const Dwfl_Callbacks callbacks = {
		.find_debuginfo = note_debug_file,
		.section_address = dwfl_offline_section_address,
		.debuginfo_path = &search,
	};
	Dwfl *dwfl = dwfl_begin(&callbacks);
	Dwfl_Module *module = g_file_test(path, G_FILE_TEST_IS_REGULAR) ?
				      dwfl_report_offline(dwfl, "", path, -1) :
				      NULL;
	bool is_elf = module;
	Dwarf_Addr bias;
	void **data;

	/* From a server, the search itself would be a download. */
	if (is_elf && !debuginfo_has_server()) {
		dwfl_module_info(module, &data, NULL, NULL, NULL, NULL, NULL,
				 NULL);
		*data = files;
		dwfl_module_getdwarf(module, &bias);
	}
	dwfl_end(dwfl);
	return is_elf;
}

bool debuginfo_has_server(void)
{
	const char *servers = g_getenv("DEBUGINFOD_URLS");

	return servers && *servers;
}

char *debuginfo_find(const struct kernel *kernel, char **env)
{
	char *path = search_path(env);
	const Dwfl_Callbacks callbacks = { .debuginfo_path = &path };
	g_autofree char *usual =
		g_strdup_printf("/lib/modules/%s/build", kernel->release);
	g_autofree char *folder = g_path_get_dirname(kernel->build);
	Dwfl *dwfl = dwfl_begin(&callbacks);
	const char *where = kernel->build;

	if (g_str_equal(kernel->build, usual))
		where = kernel->release;
	else if (kernel->in_sysroot)
		where = folder;
	dwfl_linux_kernel_report_offline(dwfl, where, note_kernel);
	dwfl_end(dwfl);
	if (found && !debuginfo_is_in(found))
		g_clear_pointer(&found, g_free);
	return g_steal_pointer(&found);
}
