// SPDX-License-Identifier: GPL-2.0-or-later
#include "scripts.h"

#include "driver/host/complain.h"
#include "driver/host/files.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

static void add_text(struct scripts *scripts, const char *name,
		     const char *text)
{
	struct script_text script = { g_strdup(name), g_strdup(text),
				      strlen(text) };

	g_array_append_val(scripts->texts, script);
}

static void add_extra(struct scripts *scripts, const char *text)
{
	g_autofree char *name =
		g_strdup_printf("<input%u>", scripts->texts->len);

	add_text(scripts, name, text);
}

/* Like stap, takes a NUL for the end of the script. */
static char *read_text(int fd)
{
	GString *text = g_string_new(NULL);
	char buffer[65536];
	ssize_t got;

	while ((got = read(fd, buffer, sizeof(buffer))) > 0) {
		g_string_append_len(text, buffer, got);
		if (memchr(buffer, '\0', (size_t)got))
			break;
	}
	return g_string_free(text, got < 0);
}

static bool read_from(struct scripts *scripts, const char *name, int fd)
{
	off_t start = isatty(fd) ? -1 : lseek(fd, 0, SEEK_CUR);
	g_autofree char *text = read_text(fd);

	if (!text)
		return false;
	if (start < 0 || lseek(fd, start, SEEK_SET) < 0)
		scripts->origin = fd == STDIN_FILENO && isatty(fd) ?
					  SCRIPT_TYPED :
					  SCRIPT_DRAINED;
	add_text(scripts, name, text);
	return true;
}

static char *find_example(const struct stock *stock, const char *name)
{
	g_autofree char *root =
		g_build_filename(stock->data_dir, "examples", NULL);
	g_autoptr(GPtrArray) paths = tree_list(root);
	const char *found = NULL;

	for (guint i = 0; i < paths->len; i++) {
		const char *path = paths->pdata[i];
		const char *slash = strrchr(path, '/');

		if (!g_str_equal(slash ? slash + 1 : path, name))
			continue;
		if (found)
			return NULL;
		found = path;
	}
	return found ? g_build_filename(root, found, NULL) : NULL;
}

static bool read_file(struct scripts *scripts, const struct options *options,
		      const struct stock *stock)
{
	const char *name = options->operands->pdata[0];
	g_autofree char *path = NULL;
	bool complete;
	int fd;

	scripts->first_is_file = true;
	if (g_str_equal(name, "-"))
		return read_from(scripts, "<input>", STDIN_FILENO);
	path = options_find(options, OPT_EXAMPLE) ? find_example(stock, name) :
						    g_strdup(name);
	fd = path ? open(path, O_RDONLY | O_CLOEXEC) : -1;
	if (fd < 0)
		return false;
	complete = read_from(scripts, path, fd);
	close(fd);
	return complete;
}

/* Those in the rc file are left to stap, which cannot be told to skip them. */
static void add_extras(struct scripts *scripts, const struct options *options)
{
	for (guint i = 0; i < options->given->len; i++) {
		const struct stap_option *option = options->given->pdata[i];

		if (option->id == 'E' && !option->from_rc)
			add_extra(scripts, option->value);
	}
}

bool scripts_read(struct scripts *scripts, const struct options *options,
		  const struct stock *stock)
{
	const char *text = options_value(options, 'e');

	scripts->texts = g_array_new(false, false, sizeof(struct script_text));
	if (options_list_only(options))
		return false;
	if (text)
		add_text(scripts, "<input>", text);
	else if (!options->operands->len || !read_file(scripts, options, stock))
		return false;
	add_extras(scripts, options);
	return true;
}

void scripts_add_listing(struct scripts *scripts, const char *points)
{
	g_autofree char *text = g_strdup_printf("probe %s {}", points);

	add_text(scripts, "<input>", text);
}

char **scripts_arguments(const struct scripts *scripts,
			 const struct options *options)
{
	g_autoptr(GStrvBuilder) args = g_strv_builder_new();

	for (guint i = scripts->first_is_file; i < options->operands->len; i++)
		g_strv_builder_add(args, options->operands->pdata[i]);
	return g_strv_builder_end(args);
}

static void set_file(struct options *options, const char *path)
{
	g_free(options->operands->pdata[0]);
	options->operands->pdata[0] = g_strdup(path);
	options->edited = true;
}

/* Gives the descriptor of ours that NAME stands for, or -1. */
static int descriptor_named(const char *name)
{
	guint64 fd;

	if (g_str_equal(name, "-") || g_str_equal(name, "/dev/stdin"))
		return STDIN_FILENO;
	if ((g_str_has_prefix(name, "/dev/fd/") ||
	     g_str_has_prefix(name, "/proc/self/fd/")) &&
	    g_ascii_string_to_unsigned(strrchr(name, '/') + 1, 10, 0, INT_MAX,
				       &fd, NULL))
		return (int)fd;
	return -1;
}

static bool refill(const struct script_text *script, struct options *options)
{
	int drained = descriptor_named(options->operands->pdata[0]);
	int copy = memfd_create("script", 0);
	g_autofree char *path = NULL;

	if (copy < 0 || !file_write(copy, script->text, script->length) ||
	    lseek(copy, 0, SEEK_SET) < 0 ||
	    (drained >= 0 && dup2(copy, drained) < 0))
		return complain("cannot keep a copy of %s for stap: %s",
				script->name, g_strerror(errno));
	if (drained >= 0) {
		close(copy);
		return true;
	}
	path = g_strdup_printf("/dev/fd/%d", copy);
	set_file(options, path);
	return true;
}

bool scripts_give_back(const struct scripts *scripts, struct options *options)
{
	const struct script_text *script;

	if (scripts->origin == SCRIPT_REREADABLE)
		return true;
	script = &g_array_index(scripts->texts, struct script_text, 0);
	if (scripts->origin == SCRIPT_DRAINED)
		return refill(script, options);
	/* The terminal has to stay on stdin, for the sake of -c. */
	g_ptr_array_remove_index(options->operands, 0);
	options_add(options, 'e', "-e", script->text);
	return true;
}

void scripts_rewind(const struct options *options)
{
	lseek(descriptor_named(options->operands->pdata[0]), 0, SEEK_SET);
}

void scripts_replace(const struct scripts *scripts, struct options *options,
		     const char *path)
{
	if (!scripts->first_is_file)
		g_ptr_array_insert(options->operands, 0, NULL);
	set_file(options, path);
	options_drop(options, 'e');
	options_drop(options, 'E');
	options_drop(options, 'T');
	options_drop(options, OPT_EXAMPLE);
}

void scripts_clear(struct scripts *scripts)
{
	for (guint i = 0; scripts->texts && i < scripts->texts->len; i++) {
		const struct script_text *script =
			&g_array_index(scripts->texts, struct script_text, i);

		g_free((char *)script->name);
		g_free((char *)script->text);
	}
	if (scripts->texts)
		g_array_unref(scripts->texts);
}
