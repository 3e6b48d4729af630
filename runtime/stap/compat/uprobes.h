/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Since Linux 6.12 uprobe_register() returns a handle, and uprobe_unregister()
 * is two functions that take it.  The stock runtime has nowhere to keep the
 * handle, so it is filed under the consumer's address.  Process context.
 */
#ifndef DFR_COMPAT_UPROBES_H
#define DFR_COMPAT_UPROBES_H

#include <linux/uprobes.h>
#include <linux/xarray.h>

static DEFINE_XARRAY(dfr_uprobes);

static void dfr_uprobe_remove(struct uprobe *uprobe,
			      struct uprobe_consumer *consumer)
{
	uprobe_unregister_nosync(uprobe, consumer);
	uprobe_unregister_sync();
}

static int dfr_uprobe_register(struct inode *inode, loff_t offset,
			       struct uprobe_consumer *consumer)
{
	/* The stock runtime counts markers' semaphores itself. */
	struct uprobe *uprobe = uprobe_register(inode, offset, 0, consumer);
	int rc;

	if (IS_ERR(uprobe))
		return PTR_ERR(uprobe);
	rc = xa_insert(&dfr_uprobes, (unsigned long)consumer, uprobe,
		       GFP_KERNEL);
	if (rc)
		dfr_uprobe_remove(uprobe, consumer);
	return rc;
}

static void dfr_uprobe_unregister(struct uprobe_consumer *consumer)
{
	struct uprobe *uprobe = xa_erase(&dfr_uprobes, (unsigned long)consumer);

	if (uprobe)
		dfr_uprobe_remove(uprobe, consumer);
}

#define uprobe_register dfr_uprobe_register
#define uprobe_unregister(inode, offset, consumer) \
	dfr_uprobe_unregister(consumer)

#endif
