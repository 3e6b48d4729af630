// SPDX-License-Identifier: GPL-2.0-or-later
#include "installed.h"

#include <dlfcn.h>
#include <elf.h>
#include <glib.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

static bool is_elf(const char *path)
{
	char magic[SELFMAG] = "";
	FILE *file = NULL;

	if (path && g_file_test(path, G_FILE_TEST_IS_REGULAR))
		file = fopen(path, "re");
	if (!file)
		return false;
	if (!fread(magic, sizeof(magic), 1, file))
		magic[0] = '\0';
	fclose(file);
	return !memcmp(magic, ELFMAG, SELFMAG);
}

static Dl_serinfo *library_folders(void)
{
	void *self = dlopen(NULL, RTLD_LAZY);
	Dl_serinfo size = { 0 }, *folders;

	dlinfo(self, RTLD_DI_SERINFOSIZE, &size);
	folders = g_malloc(MAX(size.dls_size, sizeof(size)));
	*folders = size;
	dlinfo(self, RTLD_DI_SERINFO, folders);
	dlclose(self);
	return folders;
}

char *installed_file(const char *name)
{
	g_autofree Dl_serinfo *folders = library_folders();
	const Dl_serpath *folder = folders->dls_serpath;
	char *path = g_find_program_in_path(name);

	for (size_t i = 0; !is_elf(path); i++) {
		g_free(path);
		if (i == folders->dls_cnt)
			return NULL;
		path = g_build_filename(folder[i].dls_name, name, NULL);
	}
	return path;
}
