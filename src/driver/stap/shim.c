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
	STAPRUN,
	FIELD_COUNT
};

/* Before a variable's name: holds "=" and its first value, or "" if none. */
#define WAS "STAP_DEFERRED_WAS_"

/* Files in the workspace, with words as for a shell. */
#define SAVED_ARGUMENTS "staprun-arguments"
#define ADDED_OPTIONS "staprun-options"
#define ADDED_PARAMETERS "staprun-parameters"

struct additions additions_new(void)
{
	return (struct additions){ g_ptr_array_new_with_free_func(g_free),
				   g_ptr_array_new_with_free_func(g_free) };
}

void additions_add(struct additions *additions, const char *option,
		   const char *value)
{
	g_ptr_array_add(additions->options, g_strdup(option));
	g_ptr_array_add(additions->options, g_strdup(value));
}

static void add_all(GStrvBuilder *builder, const GPtrArray *words)
{
	for (guint i = 0; i < words->len; i++)
		g_strv_builder_add(builder, words->pdata[i]);
}

char **additions_apply(const struct additions *additions, char **words)
{
	g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
	char **module = shim_module_among(words);

	for (char **word = words; *word; word++) {
		if (word == module)
			add_all(builder, additions->options);
		g_strv_builder_add(builder, *word);
	}
	if (module)
		add_all(builder, additions->parameters);
	return g_strv_builder_end(builder);
}

void additions_clear(struct additions *additions)
{
	g_clear_pointer(&additions->options, g_ptr_array_unref);
	g_clear_pointer(&additions->parameters, g_ptr_array_unref);
}

static void append_quoted(GString *text, const char *word)
{
	g_autofree char *quoted = g_shell_quote(word);

	g_string_append_printf(text, "%s ", quoted);
}

static bool write_words(const struct workspace *workspace, const char *name,
			const GPtrArray *words)
{
	g_autoptr(GString) text = g_string_new(NULL);

	for (guint i = 0; i < words->len; i++)
		append_quoted(text, words->pdata[i]);
	return workspace_write(workspace, name, text);
}

/* NULL if there are none. */
static char **read_words(const char *folder, const char *name)
{
	g_autofree char *text = file_text(folder, name);
	char **words = NULL;

	if (text)
		g_shell_parse_argv(text, NULL, &words, NULL);
	return words;
}

static void read_into(GPtrArray *all, const char *folder, const char *name)
{
	g_auto(GStrv) words = read_words(folder, name);

	for (char **word = words; word && *word; word++)
		g_ptr_array_add(all, g_strdup(*word));
}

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
		  const char *staprun, const struct additions *additions,
		  char ***env)
{
	g_autofree char *self = path_of_self();
	g_autofree char *state = NULL;
	int ends[2];

	if (!write_words(workspace, ADDED_OPTIONS, additions->options) ||
	    !write_words(workspace, ADDED_PARAMETERS, additions->parameters))
		return false;
	if (symlinkat(self, workspace->fd, "staprun") ||
	    socketpair(AF_UNIX, SOCK_STREAM, 0, ends))
		return complain("cannot prepare for staprun: %s",
				g_strerror(errno));
	shim->path = g_build_filename(workspace->path, "staprun", NULL);
	shim->real_stderr = dup(STDERR_FILENO);
	shim->its_end = ends[0];
	shim->our_end = ends[1];
	fcntl(shim->our_end, F_SETFD, FD_CLOEXEC);
	state = g_strdup_printf("%d\n%d\n%d\n%s", shim->real_stderr,
				shim->its_end, workspace->fd, staprun ?: "");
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
	return read_words(workspace->path, SAVED_ARGUMENTS);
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
	for (char **word = arguments; *word; word++)
		append_quoted(text, word == module ? copy : *word);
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
	struct additions additions;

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
	additions = additions_new();
	read_into(additions.options, folder, ADDED_OPTIONS);
	read_into(additions.parameters, folder, ADDED_PARAMETERS);
	words = additions_apply(&additions, argv);
	additions_clear(&additions);
	execvp(words[0], words);
	complain("cannot run %s: %s; it is in the package systemtap-runtime",
		 argv[0], g_strerror(errno));
	return EXIT_FAILURE;
}
