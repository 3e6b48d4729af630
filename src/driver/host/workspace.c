// SPDX-License-Identifier: GPL-2.0-or-later
#include "workspace.h"

#include "complain.h"
#include "files.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

/* Clear of the numbers that shells and their users pick. */
#define USUAL_FD 177

static bool open_alias(struct workspace *workspace)
{
	int fd = open(workspace->path, O_RDONLY | O_DIRECTORY);

	if (fd < 0)
		return false;
	workspace->fd = fcntl(fd, F_DUPFD, USUAL_FD);
	if (workspace->fd < 0)
		workspace->fd = fd;
	else
		close(fd);
	workspace->alias = g_strdup_printf("/dev/fd/%d", workspace->fd);
	return true;
}

bool workspace_open(struct workspace *workspace)
{
	g_autofree char *path = NULL;

	if (workspace->path)
		return true;
	path = g_build_filename(g_get_tmp_dir(), "stap-deferred-XXXXXX", NULL);
	if (g_mkdtemp(path))
		workspace->path = g_canonicalize_filename(path, NULL);
	if (workspace->path &&
	    watcher_start(&workspace->watcher, workspace->path) &&
	    open_alias(workspace))
		return true;
	return complain(
		"cannot make a temporary folder in %s: %s; set TMPDIR to one that you can write",
		g_get_tmp_dir(), g_strerror(errno));
}

bool workspace_write(const struct workspace *workspace, const char *name,
		     const GString *text)
{
	g_autofree char *path = g_build_filename(workspace->path, name, NULL);
	g_autofree char *folder = g_path_get_dirname(path);
	g_autoptr(GError) error = NULL;

	g_mkdir_with_parents(folder, 0700);
	if (!g_file_set_contents_full(path, text->str, (gssize)text->len,
				      G_FILE_SET_CONTENTS_NONE, 0600, &error))
		return complain("%s", error->message);
	return true;
}

void workspace_close(struct workspace *workspace)
{
	if (!workspace->path)
		return;
	if (workspace->keep)
		fprintf(stderr, "Keeping the rewritten script in \"%s\"\n",
			workspace->path);
	else
		tree_remove(workspace->path);
	watcher_stop(&workspace->watcher);
	if (workspace->alias)
		close(workspace->fd);
	g_free(workspace->alias);
	g_free(workspace->path);
	*workspace = (struct workspace){ 0 };
}
