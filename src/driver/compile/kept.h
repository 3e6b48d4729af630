/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A folder of the store that is made once from some files, and is good until one of them
 * changes.  It appears whole or not at all, and two runs that want it make it once.
 */
#ifndef DRIVER_KEPT_H
#define DRIVER_KEPT_H

#include <glib.h>
#include <stdbool.h>

/* Fills FOLDER, and adds the path of each file that it read to INPUTS. */
typedef bool kept_maker(const char *folder, GPtrArray *inputs, void *data);

/* Gives the folder, or NULL if MAKE failed.  At most MOST of the kind are kept. */
char *kept_get(const char *kind, GChecksum *key, unsigned int most,
	       kept_maker *make, void *data);

/* Adds to KEY what changes whenever FOLDER is made anew. */
void kept_digest(GChecksum *key, const char *folder);

#endif
