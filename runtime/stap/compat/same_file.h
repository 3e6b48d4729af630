/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The stock task finder knows a file by its path, which a bind mount, a chroot or a
 * container changes.  So a file that the script names is reported under that name, by
 * whatever path a process came to it.
 */
#ifndef DFR_COMPAT_SAME_FILE_H
#define DFR_COMPAT_SAME_FILE_H

#include <linux/dcache.h>
#include <linux/fs.h>
#include <linux/namei.h>
#include <linux/slab.h>

#include "sym.h"

/* Not a reference, which would keep its file system from being unmounted. */
struct dfr_file_identity {
	dev_t device;
	u32 generation;
	u64 number;
	loff_t size;
};

/* One for each of _stp_modules[], while the task finder runs. */
static struct dfr_file_identity *dfr_named_files;

/* On overlayfs it is that of the file beneath, which containers share. */
static inline struct dfr_file_identity dfr_identify(const struct path *path)
{
	const struct inode *inode = d_real_inode(path->dentry);

	return (struct dfr_file_identity){ inode->i_sb->s_dev,
					   inode->i_generation, inode->i_ino,
					   i_size_read(inode) };
}

/* Process context.  The paths are those that stapio sees. */
static inline int dfr_find_named_files(void)
{
	unsigned int i;

	dfr_named_files =
		kcalloc(_stp_num_modules, sizeof(*dfr_named_files), GFP_KERNEL);
	for (i = 0; dfr_named_files && i < _stp_num_modules; i++) {
		const struct _stp_module *module = _stp_modules[i];
		struct path path;

		/* A kernel module's name is no path. */
		if (!module->name || module->name[0] != '/' ||
		    kern_path(module->path, LOOKUP_FOLLOW, &path))
			continue;
		dfr_named_files[i] = dfr_identify(&path);
		path_put(&path);
	}
	return dfr_named_files ? 0 : -ENOMEM;
}

static inline void dfr_forget_named_files(void)
{
	kfree(dfr_named_files);
	dfr_named_files = NULL;
}

/* As d_path(), for a file that is mapped.  Any context. */
static inline char *dfr_named_path(const struct path *path, char *room,
				   int size)
{
	struct dfr_file_identity file = dfr_identify(path);
	char *own = d_path(path, room, size);
	const char *named = NULL;
	unsigned int i;

	for (i = 0; dfr_named_files && i < _stp_num_modules; i++) {
		if (memcmp(&dfr_named_files[i], &file, sizeof(file)))
			continue;
		/* The script may name several links to it. */
		if (!IS_ERR(own) && !strcmp(own, _stp_modules[i]->path))
			return own;
		named = named ?: _stp_modules[i]->path;
	}
	if (!named || strlen(named) >= size)
		return own;
	return strcpy(room, named);
}

#endif
