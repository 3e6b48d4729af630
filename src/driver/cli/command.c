// SPDX-License-Identifier: GPL-2.0-or-later
#include "command.h"

bool command_parse(struct command *command, int argc, char **argv)
{
	command->extra = g_strv_builder_new();
	command->env = g_get_environ();
	command->renames =
		g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
	return options_parse(&command->options, argc, argv);
}

void command_clear(struct command *command)
{
	options_clear(&command->options);
	g_strv_builder_unref(command->extra);
	g_strfreev(command->env);
	g_hash_table_unref(command->renames);
}

void command_add(struct command *command, const char *word)
{
	g_strv_builder_add(command->extra, word);
}

void command_setenv(struct command *command, const char *name,
		    const char *value)
{
	command->env = g_environ_setenv(command->env, name, value, true);
}

char **command_words(const struct command *command, const char *program,
		     const char *const *more)
{
	g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
	g_auto(GStrv) extra = g_strv_builder_end(command->extra);
	g_auto(GStrv) all = NULL;

	/* Reading a builder empties it. */
	g_strv_builder_addv(command->extra, (const char **)extra);
	g_strv_builder_addv(builder, (const char **)extra);
	if (more)
		g_strv_builder_addv(builder, (const char **)more);
	all = g_strv_builder_end(builder);
	return options_command(&command->options, program, all);
}
