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
/* Changes whenever the file is written or replaced, or comes or goes. */
void digest_file(GChecksum *digest, const char *path);
void digest_tree(GChecksum *digest, const char *root);

/* The path of an entry, which need not exist.  It counts as used. */
char *store_entry(const char *kind, GChecksum *digest);

/* Keeps other runs from changing this kind.  Gives a descriptor to close, or -1. */
int store_lock(const char *kind);

#endif
