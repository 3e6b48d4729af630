// SPDX-License-Identifier: GPL-2.0-or-later
#include "prepare.h"

#include "driver/cli/tools.h"
#include "driver/host/complain.h"
#include "driver/host/files.h"
#include "driver/host/paths.h"

#include <stdio.h>

/* Runs us again, with the user's other options and -p4. */
static bool compile(const struct options *options, const char *name,
		    const char *script, const char *argument)
{
	g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
	g_autofree char *self = path_of_self();
	g_autofree char *messages = NULL;
	g_auto(GStrv) argv = NULL;
	int status = 1;

	g_strv_builder_add(builder, self);
	for (char **word = options->argv + 1; *word; word++)
		if (!g_str_equal(*word, "--prepare"))
			g_strv_builder_add(builder, *word);
	g_strv_builder_add(builder, "-p4");
	g_strv_builder_add(builder, script);
	if (argument)
		g_strv_builder_add(builder, argument);
	argv = g_strv_builder_end(builder);
	printf("%-32s", name);
	fflush(stdout);
	g_spawn_sync(NULL, argv, NULL, G_SPAWN_STDOUT_TO_DEV_NULL, NULL, NULL,
		     NULL, &messages, &status, NULL);
	puts(status ? "not built" : "ready");
	fflush(stdout);
	if (status)
		fputs(messages ?: "", stderr);
	return !status;
}

/* Each needs another build of the runtime. */
static bool compile_samples(const struct options *options)
{
	g_autofree char *runtime = path_of_data("runtime");
	g_autofree char *folder =
		g_build_filename(runtime, "prebuilt", "samples", NULL);
	g_autoptr(GPtrArray) files = tree_list(folder);

	for (guint i = 0; i < files->len; i++) {
		const char *file = files->pdata[i];
		g_autofree char *path = g_build_filename(folder, file, NULL);
		g_autofree char *name = g_strdup_printf(
			"the runtime for %.*s", (int)strcspn(file, "."), file);

		if (!compile(options, name, path, NULL))
			return complain(
				"no script can be compiled for this kernel yet; --doctor says what is missing");
	}
	return true;
}

bool prepare_all(const struct options *options)
{
	g_autoptr(GPtrArray) tools = NULL;

	if (options->operands->len || options_find(options, 'e') ||
	    options->ours.tool)
		return complain(
			"--prepare takes no script; to compile one of your own ahead of time, give it with -p4");
	if (!compile_samples(options))
		return false;
	tools = tools_scripts();
	for (guint i = 0; i < tools->len; i++) {
		const char *name = tools->pdata[i];
		g_autofree char *option = g_strconcat("--tool=", name, NULL);
		g_autofree char *operand = tools_sample_operand(name);

		compile(options, option, option, operand);
	}
	return true;
}
