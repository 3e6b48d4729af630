// SPDX-License-Identifier: GPL-2.0-or-later
#include "memo.h"

#include "driver/host/files.h"
#include "driver/host/paths.h"
#include "driver/host/store.h"
#include "driver/kernel/debuginfo.h"
#include "driver/stap/shim.h"
#include "headers.h"
#include "programs.h"

#include <fcntl.h>
#include <glob.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <unistd.h>

#define KIND "memos"
/* The module and its size, the messages, and the arguments. */
#define LAYOUT "(^ayx^ay^aay)"

/* Any other may have stap read or leave behind something that we do not follow. */
static bool is_understood(const struct stap_option *option)
{
	static const char *const harmless[] = { "--suppress-time-limits",
						"--no-global-var-display",
						NULL };

	if (option->id < OPT_OTHER)
		return strchr("BDEFGIPRSTWabcdegoprstuwx", option->id);
	return option->id == OPT_COLOR || option->id == OPT_COMPATIBLE ||
	       option->id == OPT_SUPPRESS_ERRORS ||
	       option->id == OPT_SKIP_BADVARS || option->id == OPT_LDD ||
	       g_strv_contains(harmless, option->word);
}

static void digest_files(GChecksum *key, const GPtrArray *paths)
{
	for (guint i = 0; i < paths->len; i++)
		digest_file(key, paths->pdata[i]);
}

static bool digest_programs(GChecksum *key, const struct command *command,
			    const struct script *script)
{
	struct programs programs = programs_find(command, &script->survey);
	bool known = !programs.open_ended &&
		     !(programs.files->len && debuginfo_has_server());

	digest_files(key, programs.files);
	digest_files(key, programs.debug_files);
	programs_clear(&programs);
	return known;
}

/* Installing a package of debuginfo changes one of these folders. */
static bool digest_installed_debuginfo(GChecksum *key)
{
	glob_t found = { 0 };
	bool any = !glob("/usr/lib/debug/.build-id/*", 0, NULL, &found);

	for (size_t i = 0; i < found.gl_pathc; i++)
		digest_file(key, found.gl_pathv[i]);
	globfree(&found);
	return any;
}

char *memo_mark_inputs(const struct command *command,
		       const struct platform *platform,
		       const struct script *script)
{
	g_autoptr(GChecksum) key = g_checksum_new(G_CHECKSUM_SHA256);
	struct programs programs = programs_find(command, &script->survey);
	enum headers_found headers =
		headers_digest(key, M_C_CODE, command, platform, script);
	bool any = programs.debug_files->len || headers != HEADERS_NONE;

	digest_files(key, programs.debug_files);
	if (programs.with_libraries)
		any |= digest_installed_debuginfo(key);
	programs_clear(&programs);
	if (headers == HEADERS_UNKNOWN)
		digest_unique(key);
	return any ? g_strdup_printf("-DDEFERRED_INPUTS=x%.16s",
				     g_checksum_get_string(key)) :
		     NULL;
}

static bool digest_options(GChecksum *key, const struct command *command)
{
	const struct options *options = &command->options;
	g_auto(GStrv) argv = command_words(command, "", NULL);

	for (guint i = 0; i < options->given->len; i++) {
		const struct stap_option *option = options->given->pdata[i];

		if (!is_understood(option))
			return false;
		if (!option->from_rc)
			continue;
		digest_text(key, option->word);
		digest_text(key, option->value ?: "");
	}
	for (char **word = argv; *word; word++)
		digest_text(key, *word);
	/* One changes staprun's arguments, and the other our advice. */
	digest_text(key, options->ours.vm ?: "");
	digest_text(key, options->ours.types ?: "");
	return true;
}

/* Messages quote the user's own text, and stap reads what we made of it. */
static void digest_script(GChecksum *key, const struct script *script)
{
	const struct translation *translation = script->translation;

	for (size_t i = 0; i < script->request.script_count; i++) {
		digest_text(key, script->request.scripts[i].name);
		digest_text(key, script->request.scripts[i].text);
	}
	if (!script_is_rewritten(script))
		return;
	digest_text(key, translation->script->str);
	for (guint i = 0; i < translation->tapsets->len; i++) {
		const struct generated_file *file =
			translation->tapsets->pdata[i];

		digest_text(key, file->name);
		digest_text(key, file->text->str);
	}
}

static bool digest_headers(GChecksum *key, const struct command *command,
			   const struct platform *platform,
			   const struct script *script)
{
	return headers_digest(key, M_C_CODE, command, platform, script) !=
		       HEADERS_UNKNOWN &&
	       headers_digest(key, M_HEADERS, command, platform, script) !=
		       HEADERS_UNKNOWN;
}

/* A module that is not installed cannot change, unless depmod runs. */
static bool digest_module(GChecksum *key, const struct kernel *kernel,
			  char **env, const char *name)
{
	g_autoptr(GPtrArray) debug_files =
		g_ptr_array_new_with_free_func(g_free);
	g_autofree char *index =
		g_build_filename(kernel->modules, "modules.dep", NULL);
	g_autoptr(GHashTable) modules = kernel_list_modules(kernel);
	const char *path = g_hash_table_lookup(modules, name);

	digest_file(key, index);
	if (path) {
		digest_file(key, path);
		debuginfo_list_files(path, env, debug_files);
		digest_files(key, debug_files);
	}
	return g_regex_match_simple("^\\w+$", name, 0, 0) &&
	       (path || file_exists(index, NULL));
}

static bool digest_mentions(GChecksum *key, const struct kernel *kernel,
			    char **env, const struct script *script)
{
	g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
	const GArray *mentions = script->survey.mentions;

	g_hash_table_add(seen, "kernel");
	for (guint i = 0; i < mentions->len; i++) {
		const struct mention *mention =
			&g_array_index(mentions, struct mention, i);

		if (mention->kind == M_TYPES &&
		    g_hash_table_add(seen, (char *)mention->module) &&
		    !digest_module(key, kernel, env, mention->module))
			return false;
	}
	return true;
}

static void digest_kernel(GChecksum *key, const struct kernel *kernel,
			  const char *vmlinux)
{
	static const char *const names[] = { ".", ".config", ".version",
					     "Module.symvers", "System.map" };
	struct utsname host;

	for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
		g_autofree char *path =
			g_build_filename(kernel->build, names[i], NULL);

		digest_file(key, path);
	}
	digest_file(key, vmlinux ?: "");
	uname(&host);
	digest_text(key, host.release);
	digest_text(key, host.version);
}

static void digest_tools(GChecksum *key, const struct platform *platform,
			 const struct script *script)
{
	g_autofree char *compiler = g_find_program_in_path("gcc");
	g_autofree char *runtime = path_of_data("runtime");
	g_autofree char *self = path_of_self();

	digest_file(key, self);
	digest_tree(key, runtime);
	digest_file(key, platform->stock->stap);
	digest_tree(key, platform->stock->runtime);
	digest_file(key, compiler ?: "");
	for (const char *const *dir = script->request.tapset_dirs; *dir; dir++)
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
			    "^(SYSTEMTAP_|XDG_DATA_DIRS=|PATH=|TERM=|LANG|LC_|HOME=)",
			    *env, G_REGEX_RAW, 0))
			digest_text(key, *env);
}

static char *name_memo(const struct command *command,
		       const struct platform *platform,
		       const struct script *script, const char *vmlinux)
{
	g_autoptr(GChecksum) key = g_checksum_new(G_CHECKSUM_SHA256);
	const struct options *options = &command->options;

	if (script->survey.open_ended || options_list_only(options) ||
	    !options_make_module(options) || !store_is_private() ||
	    !digest_options(key, command) ||
	    !digest_headers(key, command, platform, script) ||
	    !digest_programs(key, command, script) ||
	    !digest_mentions(key, platform->kernel, command->env, script))
		return NULL;
	digest_script(key, script);
	digest_kernel(key, platform->kernel, vmlinux);
	digest_tools(key, platform, script);
	digest_surroundings(key, command->env);
	return store_entry(KIND, key);
}

static gint64 size_of(const char *path)
{
	struct stat status;

	return stat(path, &status) ? -1 : status.st_size;
}

struct memo memo_find(const struct command *command,
		      const struct platform *platform,
		      const struct script *script, const char *vmlinux)
{
	struct memo memo = { .path = name_memo(command, platform, script,
					       vmlinux) };
	g_autoptr(GVariant) fields = NULL;
	size_t length;
	gint64 size;
	char *bytes;

	if (!memo.path ||
	    !g_file_get_contents(memo.path, &bytes, &length, NULL))
		return memo;
	fields = g_variant_new_from_data(G_VARIANT_TYPE("(ayxayaay)"), bytes,
					 length, false, g_free, bytes);
	g_variant_get(fields, LAYOUT, &memo.module, &size, &memo.messages,
		      &memo.arguments);
	/* stap removes the modules that have gone unused for longest. */
	if (size <= 0 || size_of(memo.module) != size ||
	    utimensat(AT_FDCWD, memo.module, NULL, 0))
		g_clear_pointer(&memo.module, g_free);
	return memo;
}

/* stap_HASH.ko is in the folder that has the first two digits of HASH. */
static char *find_in_cache(const struct command *command, const char *module)
{
	g_autofree char *name = g_path_get_basename(module);
	g_autofree char *usual = path_in_user_dir(".");
	g_autofree char *path = NULL;

	if (!g_str_has_prefix(name, "stap_"))
		return NULL;
	path = g_strdup_printf(
		"%s/cache/%.2s/%s",
		g_environ_getenv(command->env, "SYSTEMTAP_DIR") ?: usual,
		name + strlen("stap_"), name);
	return file_resolve(path);
}

void memo_save(const struct memo *memo, const struct command *command,
	       const char *messages, char **arguments, const char *printed)
{
	g_auto(GStrv) words =
		arguments ? g_strdupv(arguments) : g_new0(char *, 1);
	g_autofree char *named = g_strchomp(g_strdup(printed ?: ""));
	char **word = shim_module_among(words);
	g_autofree char *module = find_in_cache(command, word ? *word : named);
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
	file_keep(memo->path, g_variant_get_data(fields),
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
