// SPDX-License-Identifier: GPL-2.0-or-later
#include "programs.h"

#include "driver/cli/scope.h"
#include "driver/host/files.h"
#include "driver/kernel/debuginfo.h"

#include <string.h>

/* False unless it is one ELF file. */
static bool add_program(struct programs *programs,
			const struct command *command, const char *name)
{
	g_autofree char *found = g_find_program_in_path(name);
	char *path = strpbrk(name, "*?[") ? NULL : file_resolve(found ?: name);

	if (!path) {
		programs->open_ended = true;
		return false;
	}
	/* Under /proc/PID/root, the resolved path is another file's. */
	if (!g_str_equal(found ?: name, path))
		g_ptr_array_add(programs->files, g_strdup(found ?: name));
	if (g_ptr_array_find_with_equal_func(programs->files, path, g_str_equal,
					     NULL)) {
		g_free(path);
		return true;
	}
	g_ptr_array_add(programs->files, path);
	return debuginfo_list_files(path, command->env, programs->debug_files);
}

/* stap takes the symbols of a target along, if it is told of one. */
static void add_target(struct programs *programs, const struct command *command)
{
	const struct stap_option *option =
		options_find(&command->options, 'x') ?:
			options_find(&command->options, 'c');
	g_autofree char *program = NULL;

	if (!option || option->withheld)
		return;
	program = scope_target_program(&command->options);
	if (program)
		add_program(programs, command, program);
	else
		programs->open_ended = true;
}

/* Like stap, we ask the loader.  A line is "libc.so.6 => /lib/libc.so.6 (0x7f00)". */
static void add_libraries(struct programs *programs,
			  const struct command *command)
{
	g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
	g_autoptr(GRegex) line =
		g_regex_new("\\s(/.*) \\(0x\\w+\\)$",
			    G_REGEX_RAW | G_REGEX_MULTILINE, 0, NULL);
	g_autoptr(GMatchInfo) match = NULL;
	g_autofree char *list = NULL;
	g_auto(GStrv) argv = NULL;

	g_strv_builder_add_many(builder, "ldd", "--", NULL);
	for (guint i = 0; i < programs->files->len; i++)
		g_strv_builder_add(builder, programs->files->pdata[i]);
	argv = g_strv_builder_end(builder);
	programs->open_ended |=
		!g_spawn_sync(NULL, argv, NULL,
			      G_SPAWN_SEARCH_PATH | G_SPAWN_STDERR_TO_DEV_NULL,
			      NULL, NULL, &list, NULL, NULL, NULL);
	for (g_regex_match(line, list ?: "", 0, &match);
	     g_match_info_matches(match); g_match_info_next(match, NULL)) {
		g_autofree char *library = g_match_info_fetch(match, 1);

		add_program(programs, command, library);
	}
}

struct programs programs_find(const struct command *command,
			      const struct survey *survey)
{
	g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
	const GArray *mentions = survey->mentions;
	const GPtrArray *given = command->options.given;
	struct programs programs = {
		.files = g_ptr_array_new_with_free_func(g_free),
		.debug_files = g_ptr_array_new_with_free_func(g_free),
	};

	add_target(&programs, command);
	for (guint i = 0; i < given->len; i++) {
		const struct stap_option *option = given->pdata[i];

		if (option->id == 'd' &&
		    !g_str_equal(option->value, "kernel") &&
		    (!strchr(option->value, '/') ||
		     !add_program(&programs, command, option->value)))
			programs.open_ended = true;
	}
	/* In place of a script, stap probes its interpreter. */
	for (guint i = 0; mentions && i < mentions->len; i++) {
		const struct mention *mention =
			&g_array_index(mentions, struct mention, i);

		programs.with_libraries |= mention->kind == M_PROGRAM &&
					   strchr(mention->name, '*');
		if (mention->kind == M_PROGRAM &&
		    g_hash_table_add(seen, (char *)mention->name) &&
		    !add_program(&programs, command, mention->name))
			programs.open_ended = true;
	}
	if (!options_find(&command->options, OPT_LDD))
		return programs;
	if (programs.files->len)
		add_libraries(&programs, command);
	programs.with_libraries |= programs.open_ended;
	return programs;
}

void programs_clear(struct programs *programs)
{
	g_ptr_array_unref(programs->files);
	g_ptr_array_unref(programs->debug_files);
}
