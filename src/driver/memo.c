// SPDX-License-Identifier: GPL-2.0-or-later
#include "memo.h"

#include "files.h"
#include "paths.h"
#include "shim.h"
#include "store.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <unistd.h>

#define KIND "memos"
/* The module and its size, the messages, and the arguments. */
#define LAYOUT "(^ayx^ay^aay)"

/* Any other may have stap read or leave behind something that we do not follow. */
static bool is_understood(const struct stap_option *option)
{
	static const char *const harmless[] = { "--skip-badvars",
						"--suppress-time-limits",
						"--no-global-var-display",
						NULL };

	if (option->id < OPT_OTHER)
		return strchr("BDEFGIPRSTWabcdegoprstuwx", option->id);
	return option->id == OPT_COLOR || option->id == OPT_COMPATIBLE ||
	       option->id == OPT_SUPPRESS_ERRORS ||
	       g_strv_contains(harmless, option->word);
}

/* With all that may hold its debuginfo. */
static bool digest_program(GChecksum *key, const char *name)
{
	g_autofree char *found = g_find_program_in_path(name);
	g_autofree char *path = file_resolve(found ?: name);
	g_autofree char *beside = NULL;
	g_autofree char *folder = NULL;

	if (!path || strpbrk(name, "*?[") || g_getenv("DEBUGINFOD_URLS") ||
	    g_getenv("SYSTEMTAP_DEBUGINFO_PATH"))
		return false;
	beside = g_strconcat(path, ".debug", NULL);
	folder = g_build_filename(path, "../.debug", NULL);
	digest_file(key, path);
	digest_file(key, beside);
	g_free(beside);
	beside = g_canonicalize_filename(folder, NULL);
	digest_tree(key, beside);
	digest_tree(key, "/usr/lib/debug/.build-id");
	return true;
}

/* stap takes the symbols of the target along, if the script needs any. */
static bool digest_target(GChecksum *key, const struct options *options)
{
	const char *command = options_value(options, 'c');
	const char *pid = options_value(options, 'x');
	g_autofree char *link =
		pid ? g_strconcat("/proc/", pid, "/exe", NULL) : NULL;
	g_auto(GStrv) words = NULL;

	if (link)
		return digest_program(key, link);
	if (!command)
		return true;
	return g_shell_parse_argv(command, NULL, &words, NULL) &&
	       digest_program(key, words[0]);
}

static bool digest_options(GChecksum *key, const struct options *options)
{
	g_auto(GStrv) argv = options_command(options, "", NULL);

	for (guint i = 0; i < options->given->len; i++) {
		const struct stap_option *option = options->given->pdata[i];

		if (!is_understood(option) ||
		    (option->id == 'd' &&
		     !g_str_equal(option->value, "kernel") &&
		     (option->value[0] != '/' ||
		      !digest_program(key, option->value))))
			return false;
		digest_text(key, option->word);
		digest_text(key, option->value ?: "");
	}
	for (char **word = argv; *word; word++)
		digest_text(key, *word);
	for (char **word = options->argv; *word; word++)
		digest_text(key, *word);
	return digest_target(key, options);
}

/* A module that is not installed cannot change, unless depmod runs. */
static bool digest_module(GChecksum *key, const struct kernel *kernel,
			  const char *name)
{
	g_autofree char *index =
		g_build_filename(kernel->modules, "modules.dep", NULL);
	g_autoptr(GHashTable) modules = kernel_list_modules(kernel);
	const char *path = g_hash_table_lookup(modules, name);

	digest_file(key, index);
	if (path)
		digest_file(key, path);
	return g_regex_match_simple("^\\w+$", name, 0, 0) &&
	       (path || file_exists(index, NULL));
}

static bool digest_mentions(GChecksum *key, const struct job *job)
{
	g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
	const GArray *mentions = job->survey.mentions;

	g_hash_table_add(seen, "kernel");
	for (guint i = 0; i < mentions->len; i++) {
		const struct mention *mention =
			&g_array_index(mentions, struct mention, i);

		if (mention->kind == M_PROGRAM &&
		    !digest_program(key, mention->name))
			return false;
		if (mention->kind == M_TYPES &&
		    g_hash_table_add(seen, (char *)mention->module) &&
		    !digest_module(key, job->kernels->pdata[0],
				   mention->module))
			return false;
	}
	return true;
}

static void digest_kernel(GChecksum *key, const struct job *job)
{
	static const char *const names[] = { ".", ".config", ".version",
					     "Module.symvers", "System.map" };
	const struct kernel *kernel = job->kernels->pdata[0];
	struct utsname host;

	for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
		g_autofree char *path =
			g_build_filename(kernel->build, names[i], NULL);

		digest_file(key, path);
	}
	digest_file(key, job->vmlinux ?: "");
	uname(&host);
	digest_text(key, host.release);
	digest_text(key, host.version);
}

static void digest_tools(GChecksum *key, const struct job *job)
{
	g_autofree char *compiler = g_find_program_in_path("gcc");
	g_autofree char *runtime = path_of_data("runtime");
	g_autofree char *self = path_of_self();

	digest_file(key, self);
	digest_tree(key, runtime);
	digest_file(key, job->stock.stap);
	digest_tree(key, job->stock.runtime);
	digest_file(key, compiler ?: "");
	for (const char *const *dir = job->request.tapset_dirs; *dir; dir++)
		digest_tree(key, *dir);
}

static void digest_surroundings(GChecksum *key, char *const *env)
{
	g_autofree char *here = g_get_current_dir();

	digest_text(key, here);
	digest_text(key, g_get_user_name());
	digest_text(key, isatty(STDERR_FILENO) ? "terminal" : "");
	for (; *env; env++)
		if (g_regex_match_simple(
			    "^(SYSTEMTAP_|XDG_DATA_DIRS=|PATH=|TERM=|LANG|LC_)",
			    *env, G_REGEX_RAW, 0))
			digest_text(key, *env);
}

static char *name_memo(const struct job *job)
{
	g_autoptr(GChecksum) key = g_checksum_new(G_CHECKSUM_SHA256);
	const struct options *options = &job->options;

	if (job->survey.open_ended || options_list_only(options) ||
	    (!options_reach_run(options) &&
	     g_strcmp0(options_value(options, 'p'), "4")) ||
	    !digest_options(key, options) || !digest_mentions(key, job))
		return NULL;
	for (size_t i = 0; i < job->request.script_count; i++)
		digest_text(key, job->request.scripts[i].text);
	digest_kernel(key, job);
	digest_tools(key, job);
	digest_surroundings(key, job->env);
	return store_entry(KIND, key);
}

static gint64 size_of(const char *path)
{
	struct stat status;

	return stat(path, &status) ? -1 : status.st_size;
}

bool memo_find(struct memo *memo, const struct job *job)
{
	g_autoptr(GVariant) fields = NULL;
	size_t length;
	gint64 size;
	char *bytes;

	memo->path = name_memo(job);
	if (!memo->path ||
	    !g_file_get_contents(memo->path, &bytes, &length, NULL))
		return false;
	fields = g_variant_new_from_data(G_VARIANT_TYPE("(ayxayaay)"), bytes,
					 length, false, g_free, bytes);
	g_variant_get(fields, LAYOUT, &memo->module, &size, &memo->messages,
		      &memo->arguments);
	/* stap removes the modules that have gone unused for longest. */
	return size > 0 && size_of(memo->module) == size &&
	       !utimensat(AT_FDCWD, memo->module, NULL, 0);
}

/* stap_HASH.ko is in the folder that has the first two digits of HASH. */
static char *find_in_cache(const struct job *job, const char *module)
{
	g_autofree char *name = g_path_get_basename(module);
	g_autofree char *usual = path_in_user_dir(".");
	g_autofree char *path = NULL;

	if (!g_str_has_prefix(name, "stap_"))
		return NULL;
	path = g_strdup_printf("%s/cache/%.2s/%s",
			       g_environ_getenv(job->env, "SYSTEMTAP_DIR") ?:
				       usual,
			       name + strlen("stap_"), name);
	return file_resolve(path);
}

void memo_save(const struct memo *memo, const struct job *job,
	       const char *messages, char **arguments, const char *printed)
{
	g_auto(GStrv) words =
		arguments ? g_strdupv(arguments) : g_new0(char *, 1);
	g_autofree char *named = g_strchomp(g_strdup(printed ?: ""));
	char **word = shim_module_among(words);
	g_autofree char *module = find_in_cache(job, word ? *word : named);
	g_autoptr(GVariant) fields = NULL;
	int lock;

	if (!memo->path || !module)
		return;
	if (word) {
		g_free(*word);
		*word = g_strdup(module);
	}
	fields =
		g_variant_new(LAYOUT, module, size_of(module), messages, words);
	lock = store_lock(KIND);
	g_file_set_contents(memo->path, g_variant_get_data(fields),
			    (gssize)g_variant_get_size(fields), NULL);
	if (lock >= 0)
		close(lock);
}

void memo_clear(struct memo *memo)
{
	g_free(memo->path);
	g_free(memo->module);
	g_free(memo->messages);
	g_strfreev(memo->arguments);
}
