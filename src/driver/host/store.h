/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * What we keep between runs, in SystemTap's per-user folder.  Each entry is named
 * for a digest of all that it depends on, and goes after a month without use.
 */
#ifndef DRIVER_STORE_H
#define DRIVER_STORE_H

#include <glib.h>
#include <stdbool.h>

void digest_text(GChecksum *digest, const char *text);
/* Makes it one that has never been seen. */
void digest_unique(GChecksum *digest);
/* Changes whenever the file is written or replaced, or comes or goes. */
void digest_file(GChecksum *digest, const char *path);
/* As stap does, it follows links to folders. */
void digest_tree(GChecksum *digest, const char *root);

/* Gives the folder, having made it if it could, and closed it to other users. */
char *store_open(void);
/* False if somebody else could have written it, as under sudo with the user's HOME. */
bool store_is_private(void);

/* The path of an entry, which need not exist.  It counts as used. */
char *store_entry(const char *kind, GChecksum *digest);

/* Keeps other runs from changing this kind.  Gives a descriptor to close, or -1. */
int store_lock(const char *kind);

#endif
