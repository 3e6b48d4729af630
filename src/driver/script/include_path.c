// SPDX-License-Identifier: GPL-2.0-or-later
#include "include_path.h"

#include "driver/host/complain.h"
#include "driver/host/files.h"
#include "driver/host/paths.h"

#include <errno.h>
#include <unistd.h>

#define GENERATED "tapsets"

/* What stap appends to each folder in XDG_DATA_DIRS. */
#define XDG_SUFFIX "/systemtap/tapset"

static void add_xdg_dirs(GStrvBuilder *dirs)
{
	const char *list = g_getenv("XDG_DATA_DIRS");
	g_auto(GStrv) roots = g_strsplit(list ? list : "", ":", -1);

	for (char **root = roots; *root; root++) {
		g_autofree char *path = g_strconcat(*root, XDG_SUFFIX, NULL);

		if (**root)
			g_strv_builder_add(dirs, path);
	}
}

char **include_path_dirs(const struct options *options,
			 const struct stock *stock)
{
	g_autoptr(GStrvBuilder) dirs = g_strv_builder_new();
	g_autofree char *built_in =
		g_build_filename(stock->data_dir, "tapset", NULL);
	g_autofree char *ours = path_of_data("tapsets");
	const char *chosen = g_getenv("SYSTEMTAP_TAPSET");

	g_strv_builder_add(dirs, chosen ? chosen : built_in);
	add_xdg_dirs(dirs);
	for (guint i = 0; i < options->given->len; i++) {
		const struct stap_option *option = options->given->pdata[i];

		if (option->id == 'I')
			g_strv_builder_add(dirs, option->value);
	}
	g_strv_builder_add(dirs, ours);
	return g_strv_builder_end(dirs);
}

/* Messages about a copy are to name the original. */
static void rename_copy(struct command *command, const struct script *script,
			const struct workspace *workspace, const char *name)
{
	for (const char *const *dir = script->request.tapset_dirs; *dir;
	     dir++) {
		if (!file_exists(*dir, name))
			continue;
		g_hash_table_insert(command->renames,
				    g_build_filename(workspace->alias,
						     GENERATED, name, NULL),
				    g_build_filename(*dir, name, NULL));
		return;
	}
}

static bool write_generated(struct command *command,
			    const struct script *script,
			    const struct workspace *workspace)
{
	const GPtrArray *files = script->translation->tapsets;

	for (guint i = 0; files && i < files->len; i++) {
		const struct generated_file *file = files->pdata[i];
		g_autofree char *name =
			g_build_filename(GENERATED, file->name, NULL);

		if (!workspace_write(workspace, name, file->text))
			return false;
		rename_copy(command, script, workspace, file->name);
	}
	return true;
}

static bool add_link(const struct workspace *workspace, const char *name,
		     const char *to)
{
	g_autofree char *path = g_build_filename(workspace->path, name, NULL);
	g_autofree char *folder = g_path_get_dirname(path);
	g_autofree char *target = g_canonicalize_filename(to, NULL);

	g_mkdir_with_parents(folder, 0700);
	if (symlink(target, path) && errno != EEXIST)
		return complain("cannot make %s: %s", path, g_strerror(errno));
	return true;
}

/* Only the first folder may use language that --compatible turns off. */
static bool link_stock_files(struct command *command,
			     const struct script *script,
			     const struct workspace *workspace,
			     const char *stock)
{
	g_autoptr(GPtrArray) paths = tree_list(stock);

	for (guint i = 0; i < paths->len; i++) {
		const char *path = paths->pdata[i];
		g_autofree char *name = g_build_filename(GENERATED, path, NULL);
		g_autofree char *target = g_build_filename(stock, path, NULL);

		if (g_str_has_suffix(path, "/"))
			continue;
		if (!add_link(workspace, name, target))
			return false;
		rename_copy(command, script, workspace, path);
	}
	return true;
}

/* With -I it would fall behind the XDG folders and those of the rc file. */
static bool put_stock_second(struct command *command,
			     const struct workspace *workspace,
			     const char *stock)
{
	g_autofree char *root = NULL;
	g_autofree char *list = NULL;

	if (g_str_has_suffix(stock, XDG_SUFFIX) && !strchr(stock, ':')) {
		root = g_strndup(stock, strlen(stock) - strlen(XDG_SUFFIX));
	} else {
		if (!add_link(workspace, "stock" XDG_SUFFIX, stock))
			return false;
		root = g_build_filename(workspace->alias, "stock", NULL);
		g_hash_table_insert(command->renames,
				    g_strconcat(root, XDG_SUFFIX, NULL),
				    g_strdup(stock));
	}
	list = g_strjoin(":", root, g_getenv("XDG_DATA_DIRS"), NULL);
	command_setenv(command, "XDG_DATA_DIRS", list);
	return true;
}

bool include_path_install(struct command *command, const struct script *script,
			  const struct workspace *workspace)
{
	const char *stock = script->request.tapset_dirs[0];
	g_autofree char *ours = path_of_data("tapsets");
	g_autofree char *first =
		g_build_filename(workspace->alias, GENERATED, NULL);

	command_setenv(command, "SYSTEMTAP_TAPSET", first);
	options_add(&command->options, 'I', "-I", ours);
	return write_generated(command, script, workspace) &&
	       put_stock_second(command, workspace, stock) &&
	       (!options_find(&command->options, OPT_COMPATIBLE) ||
		link_stock_files(command, script, workspace, stock));
}
