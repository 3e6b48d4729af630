// SPDX-License-Identifier: GPL-2.0-or-later
#include "store.h"

#include "files.h"
#include "paths.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#define KEPT_SECONDS (30L * 24 * 60 * 60)

void digest_text(GChecksum *digest, const char *text)
{
	g_checksum_update(digest, (const guchar *)text,
			  (gssize)strlen(text) + 1);
}

void digest_unique(GChecksum *digest)
{
	g_autofree char *unique = g_uuid_string_random();

	digest_text(digest, unique);
}

void digest_file(GChecksum *digest, const char *path)
{
	struct stat status = { 0 };

	stat(path, &status);
	digest_text(digest, path);
	g_checksum_update(digest, (const guchar *)&status.st_ino,
			  sizeof(status.st_ino));
	g_checksum_update(digest, (const guchar *)&status.st_size,
			  sizeof(status.st_size));
	g_checksum_update(digest, (const guchar *)&status.st_ctim,
			  sizeof(status.st_ctim));
}

static void digest_folder(GChecksum *digest, const char *root, GHashTable *seen)
{
	char *real = file_resolve(root);
	g_autoptr(GPtrArray) paths = NULL;

	if (!real || !g_hash_table_add(seen, real))
		return;
	paths = tree_list(root);
	for (guint i = 0; i < paths->len; i++) {
		g_autofree char *path =
			g_build_filename(root, paths->pdata[i], NULL);

		digest_file(digest, path);
		if (!g_str_has_suffix(path, "/") &&
		    g_file_test(path, G_FILE_TEST_IS_DIR))
			digest_folder(digest, path, seen);
	}
}

void digest_tree(GChecksum *digest, const char *root)
{
	g_autoptr(GHashTable) seen =
		g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);

	digest_folder(digest, root, seen);
}

/* It holds scripts' arguments, and the names of modules that root will load. */
char *store_open(void)
{
	char *path = path_in_user_dir("deferred");
	struct stat status;

	g_mkdir_with_parents(path, 0700);
	if (!stat(path, &status) && status.st_uid == geteuid() &&
	    (status.st_mode & 077))
		chmod(path, 0700);
	return path;
}

bool store_is_private(void)
{
	g_autofree char *path = store_open();
	struct stat status;

	return !stat(path, &status) && status.st_uid == geteuid() &&
	       !(status.st_mode & 077);
}

static char *folder_of(const char *kind)
{
	g_autofree char *store = store_open();

	return g_build_filename(store, kind, NULL);
}

char *store_entry(const char *kind, GChecksum *digest)
{
	g_autofree char *folder = folder_of(kind);
	char *path = g_strdup_printf("%s/%.32s", folder,
				     g_checksum_get_string(digest));

	utimensat(AT_FDCWD, path, NULL, 0);
	return path;
}

static void remove_unused(const char *folder)
{
	g_autoptr(GDir) dir = g_dir_open(folder, 0, NULL);
	const char *name;

	while (dir && (name = g_dir_read_name(dir))) {
		g_autofree char *path = g_build_filename(folder, name, NULL);
		struct stat status;

		if (!lstat(path, &status) &&
		    status.st_mtime < time(NULL) - KEPT_SECONDS)
			tree_remove(path);
	}
}

int store_lock(const char *kind)
{
	g_autofree char *folder = folder_of(kind);
	int lock;

	g_mkdir_with_parents(folder, 0700);
	lock = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	if (lock >= 0 && !flock(lock, LOCK_EX))
		remove_unused(folder);
	return lock;
}
