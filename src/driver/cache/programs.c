// SPDX-License-Identifier: GPL-2.0-or-later
#include "programs.h"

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
	g_ptr_array_add(programs->files, g_strdup(found ?: name));
	g_ptr_array_add(programs->files, path);
	return debuginfo_list_files(path, command->env, programs->debug_files);
}

/* stap takes the symbols of the target along, if the script needs any. */
static void add_target(struct programs *programs, const struct command *command)
{
	const char *line = options_value(&command->options, 'c');
	const char *pid = options_value(&command->options, 'x');
	g_autofree char *link =
		pid ? g_strconcat("/proc/", pid, "/exe", NULL) : NULL;
	g_auto(GStrv) words = NULL;

	if (link)
		add_program(programs, command, link);
	else if (line && g_shell_parse_argv(line, NULL, &words, NULL))
		add_program(programs, command, words[0]);
	else if (line)
		programs->open_ended = true;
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

		programs.with_libraries |= option->id == OPT_LDD;
		if (option->id == OPT_LDD ||
		    (option->id == 'd' &&
		     !g_str_equal(option->value, "kernel") &&
		     (!strchr(option->value, '/') ||
		      !add_program(&programs, command, option->value))))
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
	return programs;
}

void programs_clear(struct programs *programs)
{
	g_ptr_array_unref(programs->files);
	g_ptr_array_unref(programs->debug_files);
}
