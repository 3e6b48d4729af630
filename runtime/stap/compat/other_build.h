/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The stock code gives a file's names and unwind rules to whatever has its path, even to
 * another program in a container.  Such a mapping gets a path that matches nothing, as a
 * deleted file's does.  Process context.
 */
#ifndef DFR_COMPAT_OTHER_BUILD_H
#define DFR_COMPAT_OTHER_BUILD_H

#define DFR_LONGEST_BUILD_ID 64

/* The file's first page is mapped at start. */
static bool dfr_has_build_id(struct task_struct *task,
			     const struct _stp_module *module,
			     unsigned long start)
{
	int length = min_t(int, module->build_id_len, DFR_LONGEST_BUILD_ID);
	unsigned long at = module->build_id_offset;
	u8 found[DFR_LONGEST_BUILD_ID];

	if (strcmp(module->sections[0].name, ".absolute")) {
		/* A note that was moved to a later segment may not be mapped yet. */
		if (at + length > PAGE_SIZE)
			return true;
		at += start;
	}
	return __access_process_vm_noflush(task, at, found, length, 0) ==
		       length &&
	       !memcmp(found, module->build_id_bits, length);
}

/* The mapping of a file's first page comes first, and decides for the rest. */
static bool dfr_is_other_build(struct task_struct *task, const char *path,
			       unsigned long start, unsigned long offset)
{
	struct _stp_module *module = NULL;
	unsigned int i;

	for (i = 0; path && i < _stp_num_modules && !module; i++)
		if (!strcmp(path, _stp_modules[i]->path ?: ""))
			module = _stp_modules[i];
	if (!module || module->build_id_len <= 0 ||
	    !stap_find_vma_map_info_user(task->group_leader, module, NULL, NULL,
					 NULL))
		return false;
	return offset || !dfr_has_build_id(task, module, start);
}

static int _stp_vma_mmap_cb(struct stap_task_finder_target *target,
			    struct task_struct *task, char *path,
			    struct dentry *dentry, unsigned long start,
			    unsigned long length, unsigned long offset,
			    unsigned long flags)
{
	char *marked = NULL;
	int rc;

	if (dfr_is_other_build(task, path, start, offset)) {
		if (!offset)
			_stp_warn(
				"a process has another build of %s, whose addresses get no names; to have them, give -d the path that its file has outside the container",
				path);
		path = marked =
			kasprintf(GFP_KERNEL, "%s (another build)", path);
		if (!marked)
			return -ENOMEM;
	}
	rc = dfr_stock_mmap_cb(target, task, path, dentry, start, length,
			       offset, flags);
	kfree(marked);
	return rc;
}

#endif
