// SPDX-License-Identifier: GPL-2.0-or-later
#include "shim.h"

#include "driver/host/complain.h"
#include "driver/host/files.h"
#include "driver/host/paths.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

/* Holds the fields below, a line each.  An empty STAPRUN asks for the module. */
#define STATE_VARIABLE "STAP_DEFERRED_SHIM"
enum {
	STDERR_FD,
	SOCKET_FD,
	WORKSPACE_FD,
	OUTPUT,
	STAPRUN,
	FIELD_COUNT
};

/* Before a variable's name: holds "=" and its first value, or "" if none. */
#define WAS "STAP_DEFERRED_WAS_"

#define SAVED_ARGUMENTS "staprun-arguments"

static void note_changes(char ***env)
{
	g_auto(GStrv) entries = g_strdupv(*env);

	for (char **entry = entries; *entry; entry++) {
		g_autofree char *name = g_strndup(*entry, strcspn(*entry, "="));
		const char *first = g_getenv(name);
		g_autofree char *key = g_strconcat(WAS, name, NULL);
		g_autofree char *note =
			g_strconcat(first ? "=" : "", first, NULL);

		if (g_strcmp0(first, g_environ_getenv(*env, name)))
			*env = g_environ_setenv(*env, key, note, true);
	}
}

static void undo_changes(void)
{
	g_auto(GStrv) keys = g_listenv();

	for (char **key = keys; *key; key++) {
		const char *note = g_getenv(*key);

		if (!note || !g_str_has_prefix(*key, WAS))
			continue;
		if (*note)
			g_setenv(*key + strlen(WAS), note + 1, true);
		else
			g_unsetenv(*key + strlen(WAS));
		g_unsetenv(*key);
	}
}

bool shim_install(struct shim *shim, const struct workspace *workspace,
		  const char *staprun, const char *output, char ***env)
{
	g_autofree char *self = path_of_self();
	g_autofree char *state = NULL;
	int ends[2];

	if (symlinkat(self, workspace->fd, "staprun") ||
	    socketpair(AF_UNIX, SOCK_STREAM, 0, ends))
		return complain("cannot prepare for staprun: %s",
				g_strerror(errno));
	shim->path = g_build_filename(workspace->path, "staprun", NULL);
	shim->real_stderr = dup(STDERR_FILENO);
	shim->its_end = ends[0];
	shim->our_end = ends[1];
	fcntl(shim->our_end, F_SETFD, FD_CLOEXEC);
	state = g_strdup_printf("%d\n%d\n%d\n%s\n%s", shim->real_stderr,
				shim->its_end, workspace->fd, output ?: "",
				staprun ?: "");
	*env = g_environ_setenv(*env, STATE_VARIABLE, state, true);
	*env = g_environ_setenv(*env, "SYSTEMTAP_STAPRUN", shim->path, true);
	note_changes(env);
	return true;
}

void shim_release(const struct shim *shim)
{
	char byte;

	if (read(shim->our_end, &byte, 1) == 1)
		send(shim->our_end, &byte, 1, MSG_NOSIGNAL);
}

char **shim_saved_arguments(const struct workspace *workspace)
{
	g_autofree char *text = file_text(workspace->path, SAVED_ARGUMENTS);
	char **arguments = NULL;

	if (text)
		g_shell_parse_argv(text, NULL, &arguments, NULL);
	return arguments;
}

void shim_clear(struct shim *shim)
{
	if (!shim->path)
		return;
	close(shim->real_stderr);
	close(shim->its_end);
	close(shim->our_end);
	g_clear_pointer(&shim->path, g_free);
}

bool shim_is_wanted(const char *argv0)
{
	return g_getenv(STATE_VARIABLE) && g_str_has_suffix(argv0, "/staprun");
}

/* Only -G settings follow it. */
char **shim_module_among(char **arguments)
{
	char **module = NULL;

	for (char **word = arguments; *word; word++)
		if (g_str_has_suffix(*word, ".ko") && strchr(*word, '/'))
			module = word;
	return module;
}

char **shim_redirect(char **words, const char *output)
{
	g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
	char **module = shim_module_among(words);

	for (char **word = words; *word; word++) {
		if (output && word == module)
			g_strv_builder_add_many(builder, "-o", output, NULL);
		g_strv_builder_add(builder, *word);
	}
	return g_strv_builder_end(builder);
}

/* stap removes the module when we return. */
static bool save(const char *folder, char **arguments, bool with_module)
{
	g_autofree char *path = g_build_filename(folder, SAVED_ARGUMENTS, NULL);
	g_autoptr(GString) text = g_string_new(NULL);
	char **module = shim_module_among(arguments);
	g_autofree char *copy = NULL;

	if (!module)
		return !with_module || complain("stap named no module to run");
	copy = g_strconcat(folder, strrchr(*module, '/'), NULL);
	for (char **word = arguments; *word; word++) {
		g_autofree char *quoted =
			g_shell_quote(word == module ? copy : *word);

		g_string_append_printf(text, "%s ", quoted);
	}
	if ((with_module && !file_copy(*module, copy)) ||
	    !g_file_set_contents_full(path, text->str, -1,
				      G_FILE_SET_CONTENTS_NONE, 0600, NULL))
		return complain("cannot save the module in %s: %s", folder,
				g_strerror(errno));
	return true;
}

static int field(char **state, int index)
{
	return (int)g_ascii_strtoll(state[index], NULL, 10);
}

/* stap's warnings must come out before anything that the script prints. */
static void await_messages(int socket)
{
	char byte = 0;

	if (send(socket, &byte, 1, MSG_NOSIGNAL) == 1)
		recv(socket, &byte, 1, 0);
}

int shim_main(char **argv)
{
	g_auto(GStrv) state =
		g_strsplit(g_getenv(STATE_VARIABLE), "\n", FIELD_COUNT);
	g_autofree char *folder = g_path_get_dirname(argv[0]);
	g_auto(GStrv) words = NULL;

	if (g_strv_length(state) != FIELD_COUNT) {
		complain("%s is for our own use; unset it", STATE_VARIABLE);
		return EXIT_FAILURE;
	}
	await_messages(field(state, SOCKET_FD));
	dup2(field(state, STDERR_FD), STDERR_FILENO);
	for (int i = STDERR_FD; i <= WORKSPACE_FD; i++)
		close(field(state, i));
	if (!*state[STAPRUN])
		return save(folder, argv + 1, true) ? EXIT_SUCCESS :
						      EXIT_FAILURE;

	save(folder, argv + 1, false);
	undo_changes();
	argv[0] = state[STAPRUN];
	words = shim_redirect(argv, *state[OUTPUT] ? state[OUTPUT] : NULL);
	execvp(words[0], words);
	complain("cannot run %s: %s; it is in the package systemtap-runtime",
		 argv[0], g_strerror(errno));
	return EXIT_FAILURE;
}
