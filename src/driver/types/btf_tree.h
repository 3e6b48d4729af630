/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A stand-in for the kernel's build tree, for stap's -r.  It has links to all of
 * the real one, and a vmlinux, a System.map and modules that are made from BTF.
 */
#ifndef DRIVER_BTF_TREE_H
#define DRIVER_BTF_TREE_H

#include "driver/kernel/kernel.h"

/* Why the kernel's BTF cannot be used, or NULL. */
const char *btf_tree_obstacle(const struct kernel *kernel);

/* Gives the tree's path.  It is made once for each build of a kernel. */
char *btf_tree_prepare(const struct kernel *kernel, GError **error);

/*
 * Gives their types to the modules that match a pattern.  With keep_dwarf, one
 * with DWARF of its own keeps that.  Adds the paths of those given
 * to files, even after a failure.
 */
bool btf_tree_add_modules(const struct kernel *kernel, const char *tree,
			  const char *pattern, bool keep_dwarf,
			  GPtrArray *files, GError **error);

#endif
