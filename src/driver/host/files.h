/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Small operations on files and folders. */
#ifndef DRIVER_FILES_H
#define DRIVER_FILES_H

#include <glib.h>
#include <stdbool.h>

/* Gives the text of DIR/NAME, or NULL if it cannot be read. */
char *file_text(const char *dir, const char *name);

bool file_exists(const char *dir, const char *name);

/* Gives PATH with its links resolved, or NULL. */
char *file_resolve(const char *path);

/* Replaces a file in one step, with one that only its owner can read. */
bool file_keep(const char *path, const char *bytes, gssize length,
	       GError **error);

/* These two leave the cause of a failure in errno. */
bool file_write(int fd, const char *bytes, size_t length);
bool file_copy(const char *from, const char *to);

/*
 * Lists all that is under ROOT, as sorted relative paths.  A folder's ends in
 * a slash, and so comes before its contents.  A link counts as a file.
 */
GPtrArray *tree_list(const char *root);

void tree_remove(const char *root);

#endif
