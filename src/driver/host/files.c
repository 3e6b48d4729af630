// SPDX-License-Identifier: GPL-2.0-or-later
#include "files.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

char *file_text(const char *dir, const char *name)
{
	g_autofree char *path = g_build_filename(dir, name, NULL);
	char *text = NULL;

	g_file_get_contents(path, &text, NULL, NULL);
	return text;
}

bool file_exists(const char *dir, const char *name)
{
	g_autofree char *path = g_build_filename(dir, name, NULL);

	return access(path, F_OK) == 0;
}

char *file_resolve(const char *path)
{
	char resolved[PATH_MAX];

	return g_strdup(realpath(path, resolved));
}

bool file_keep(const char *path, const char *bytes, gssize length,
	       GError **error)
{
	return g_file_set_contents_full(
		path, bytes, length,
		G_FILE_SET_CONTENTS_CONSISTENT |
			G_FILE_SET_CONTENTS_ONLY_EXISTING,
		0600, error);
}

bool file_write(int fd, const char *bytes, size_t length)
{
	while (length) {
		ssize_t written = write(fd, bytes, length);

		if (written < 0 && errno == EINTR)
			continue;
		if (written < 0)
			return false;
		bytes += written;
		length -= (size_t)written;
	}
	return true;
}

static bool copy_bytes(int from, int to)
{
	char buffer[65536];
	ssize_t got;

	while ((got = read(from, buffer, sizeof(buffer))) > 0)
		if (!file_write(to, buffer, (size_t)got))
			return false;
	return got == 0;
}

bool file_copy(const char *from, const char *to)
{
	int in = open(from, O_RDONLY | O_CLOEXEC | O_NOFOLLOW);
	bool copied;
	int out;

	if (in < 0)
		return false;
	out = open(to, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
	copied = out >= 0 && copy_bytes(in, out);
	if (out >= 0 && close(out))
		copied = false;
	close(in);
	return copied;
}

static void list_into(GPtrArray *paths, const char *root, const char *folder)
{
	g_autofree char *here = g_build_filename(root, folder, NULL);
	g_autoptr(GDir) dir = g_dir_open(here, 0, NULL);
	const char *name;

	while (dir && (name = g_dir_read_name(dir))) {
		g_autofree char *full = g_build_filename(here, name, NULL);
		struct stat status;
		bool is_folder =
			!lstat(full, &status) && S_ISDIR(status.st_mode);
		char *path =
			g_strconcat(folder, name, is_folder ? "/" : "", NULL);

		g_ptr_array_add(paths, path);
		if (is_folder)
			list_into(paths, root, path);
	}
}

static int compare_paths(const void *a, const void *b)
{
	return strcmp(*(char *const *)a, *(char *const *)b);
}

GPtrArray *tree_list(const char *root)
{
	GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);

	list_into(paths, root, "");
	g_ptr_array_sort(paths, compare_paths);
	return paths;
}

static int remove_entry(const char *path,
			G_GNUC_UNUSED const struct stat *status,
			G_GNUC_UNUSED int type, G_GNUC_UNUSED struct FTW *walk)
{
	remove(path);
	return 0;
}

void tree_remove(const char *root)
{
	nftw(root, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}
