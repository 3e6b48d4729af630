// SPDX-License-Identifier: GPL-2.0-or-later
#include "kept.h"

#include "driver/host/files.h"
#include "driver/host/store.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

/* An entry is a folder that is locked while its contents are made or removed. */
#define MADE "made"
#define UNFINISHED "unfinished"
/* A digest, and then the paths that it is of, a line each. */
#define INPUTS "inputs"

static char *digest_paths(char **paths)
{
	g_autoptr(GChecksum) digest = g_checksum_new(G_CHECKSUM_MD5);

	for (; *paths; paths++)
		digest_file(digest, *paths);
	return g_strdup(g_checksum_get_string(digest));
}

static bool is_current(const char *folder)
{
	g_autofree char *text = file_text(folder, INPUTS);
	g_auto(GStrv) lines = g_strsplit(text ?: "", "\n", -1);
	g_autofree char *now = lines[0] ? digest_paths(lines + 1) : NULL;

	return now && g_str_equal(now, lines[0]);
}

static bool note_inputs(const char *folder, GPtrArray *inputs)
{
	g_autofree char *path = g_build_filename(folder, INPUTS, NULL);
	g_autofree char *text = NULL;

	g_ptr_array_add(inputs, NULL);
	g_ptr_array_insert(inputs, 0, digest_paths((char **)inputs->pdata));
	text = g_strjoinv("\n", (char **)inputs->pdata);
	return file_keep(path, text, -1, NULL);
}

static bool make_anew(const char *entry, const char *made, kept_maker *make,
		      void *data)
{
	g_autofree char *unfinished = g_build_filename(entry, UNFINISHED, NULL);
	g_autoptr(GPtrArray) inputs = g_ptr_array_new_with_free_func(g_free);

	/* In one step, so that a kill leaves no part of it that looks whole. */
	tree_remove(unfinished);
	rename(made, unfinished);
	tree_remove(unfinished);
	if (!mkdir(unfinished, 0700) && make(unfinished, inputs, data) &&
	    note_inputs(unfinished, inputs) && !rename(unfinished, made))
		return true;
	tree_remove(unfinished);
	return false;
}

static gint64 last_used(const char *path)
{
	struct stat status = { 0 };

	stat(path, &status);
	return status.st_mtim.tv_sec * G_USEC_PER_SEC +
	       status.st_mtim.tv_nsec / 1000;
}

static int newest_first(const void *a, const void *b)
{
	gint64 left = last_used(*(char *const *)a);
	gint64 right = last_used(*(char *const *)b);

	return (left < right) - (left > right);
}

static void prune(const char *kind, const char *entry, unsigned int most)
{
	g_autofree char *parent = g_path_get_dirname(entry);
	g_autoptr(GPtrArray) entries = g_ptr_array_new_with_free_func(g_free);
	int lock = store_lock(kind);
	g_autoptr(GDir) dir = g_dir_open(parent, 0, NULL);
	const char *name;

	while (dir && (name = g_dir_read_name(dir)))
		g_ptr_array_add(entries, g_build_filename(parent, name, NULL));
	g_ptr_array_sort(entries, newest_first);
	for (guint i = most; i < entries->len; i++) {
		g_autofree char *inputs =
			g_build_filename(entries->pdata[i], MADE, INPUTS, NULL);

		unlink(inputs);
		tree_remove(entries->pdata[i]);
	}
	if (lock >= 0)
		close(lock);
}

char *kept_get(const char *kind, GChecksum *key, unsigned int most,
	       kept_maker *make, void *data)
{
	g_autofree char *entry = store_entry(kind, key);
	g_autofree char *made = g_build_filename(entry, MADE, NULL);
	bool good = is_current(made);
	int lock;

	if (good)
		return g_steal_pointer(&made);
	g_mkdir_with_parents(entry, 0700);
	prune(kind, entry, most);
	lock = open(entry, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	if (lock < 0)
		return NULL;
	good = !flock(lock, LOCK_EX) &&
	       (is_current(made) || make_anew(entry, made, make, data));
	close(lock);
	return good ? g_steal_pointer(&made) : NULL;
}

void kept_digest(GChecksum *key, const char *folder)
{
	g_autofree char *inputs = file_text(folder, INPUTS);

	digest_text(key, folder);
	digest_text(key, inputs ?: "");
}
