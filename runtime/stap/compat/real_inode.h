/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A file on overlayfs has no pages of its own: a process maps those of the file
 * beneath, so that is where a uprobe must go.  Process context.
 */
#ifndef DFR_COMPAT_REAL_INODE_H
#define DFR_COMPAT_REAL_INODE_H

#include <linux/dcache.h>
#include <linux/fs.h>

/* The mapping that keeps INODE alive keeps the result alive too. */
static inline struct inode *dfr_real_inode(struct inode *inode)
{
	struct dentry *dentry = d_find_any_alias(inode);

	if (dentry) {
		inode = d_real_inode(dentry);
		dput(dentry);
	}
	return inode;
}

#endif
