// SPDX-License-Identifier: GPL-2.0-or-later
#include "headers.h"

#include "driver/host/files.h"
#include "driver/host/paths.h"
#include "driver/host/store.h"

#include <glob.h>
#include <unistd.h>

#define KIND "headers"

/* The name is empty if a macro or a second line gives it. */
#define INCLUDE \
	"(?:^|%\\{|\\*/)\\h*#\\h*include(?:_next)?\\b\\h*(?:[\"<]([^\">\\n]+)[\">])?"

/* Where kbuild looks, in each of the kernel's trees. */
#define KERNEL_FOLDERS "{.,{.,arch/*}/include{,/generated}{,/uapi}}"

struct search {
	GChecksum *key;
	const struct command *command;
	const struct kernel *kernel;
	GHashTable *followed; /* resolved paths */
	GPtrArray *folders;   /* the kernel's, once they are needed */
	enum headers_found found;
};

static struct search search_begin(GChecksum *key, const struct command *command,
				  const struct platform *platform)
{
	return (struct search){
		.key = key,
		.command = command,
		.kernel = platform->kernel,
		.followed = g_hash_table_new_full(g_str_hash, g_str_equal,
						  g_free, NULL),
		.folders = g_ptr_array_new_with_free_func(g_free),
	};
}

static enum headers_found search_end(struct search *s)
{
	g_hash_table_unref(s->followed);
	g_ptr_array_unref(s->folders);
	return s->found;
}

static bool names_folder(const char *flags)
{
	return g_regex_match_simple("(^|[\\s=,])-[Ii]", flags ?: "",
				    G_REGEX_RAW, 0);
}

/* Whether the user has told the compiler of more places to look. */
static bool looks_elsewhere(const struct command *command)
{
	const GPtrArray *given = command->options.given;

	for (guint i = 0; i < given->len; i++) {
		const struct stap_option *option = given->pdata[i];

		if (option->id == 'B' && names_folder(option->value))
			return true;
	}
	return g_getenv("CPATH") || g_getenv("C_INCLUDE_PATH") ||
	       names_folder(g_getenv("KCFLAGS")) ||
	       names_folder(g_getenv("KCPPFLAGS"));
}

static void add_folders(GPtrArray *folders, const char *tree)
{
	g_autofree char *pattern = g_build_filename(tree, KERNEL_FOLDERS, NULL);
	glob_t found = { 0 };

	glob(pattern, GLOB_BRACE, NULL, &found);
	for (size_t i = 0; i < found.gl_pathc; i++)
		g_ptr_array_add(folders, g_strdup(found.gl_pathv[i]));
	globfree(&found);
}

static void search_code(struct search *s, const char *code, const char *folder);

/* What the kernel's own headers include changes only with the kernel. */
static bool add_file(struct search *s, const char *folder, const char *name,
		     bool is_kernels)
{
	g_autofree char *path = g_build_filename(folder, name, NULL);
	g_autofree char *beside = g_path_get_dirname(path);
	g_autofree char *code = NULL;
	char *real = file_resolve(path);

	if (!real)
		return false;
	s->found = MAX(s->found, HEADERS_KNOWN);
	digest_file(s->key, path);
	if (g_hash_table_add(s->followed, real) && !is_kernels)
		code = file_text(path, NULL);
	if (code)
		search_code(s, code, beside);
	return true;
}

/* FOLDER is that of the header which names this one, or NULL. */
static void search_name(struct search *s, const char *name, const char *folder)
{
	if (*name == '/') {
		s->found = MAX(s->found, HEADERS_KNOWN);
		add_file(s, "/", name, false);
		return;
	}
	if (*name && folder && add_file(s, folder, name, false) &&
	    strstr(name, ".."))
		return;
	if (!*name || strstr(name, "..") || looks_elsewhere(s->command)) {
		s->found = HEADERS_UNKNOWN;
		return;
	}
	if (!s->folders->len) {
		add_folders(s->folders, s->kernel->build);
		add_folders(s->folders, s->kernel->source);
	}
	/* The kernel keeps each of its own in a folder, such as linux. */
	for (guint i = 0; i < s->folders->len; i++)
		add_file(s, s->folders->pdata[i], name, strchr(name, '/'));
}

static void search_matches(struct search *s, const char *pattern,
			   const char *text, const char *folder)
{
	g_autoptr(GRegex) regex =
		g_regex_new(pattern, G_REGEX_RAW | G_REGEX_MULTILINE, 0, NULL);
	g_autoptr(GMatchInfo) match = NULL;

	for (g_regex_match(regex, text, 0, &match); g_match_info_matches(match);
	     g_match_info_next(match, NULL)) {
		g_autofree char *name = g_match_info_fetch(match, 1);

		search_name(s, name ?: "", folder);
	}
}

static void search_code(struct search *s, const char *code, const char *folder)
{
	search_matches(s, INCLUDE, code, folder);
}

static void search_mention(struct search *s, const struct mention *mention)
{
	if (mention->kind == M_C_CODE)
		search_code(s, mention->name, NULL);
	else if (g_str_has_prefix(mention->name, "kernel<"))
		search_matches(s, "<([^>]+)>", mention->name, NULL);
	else
		s->found = HEADERS_UNKNOWN;
}

/* The stock tapsets and ours name only what comes with them, or with the kernel. */
static GPtrArray *find_users(enum mention_kind kind, const struct stock *stock,
			     const struct survey *survey)
{
	g_autofree char *theirs =
		g_build_filename(stock->data_dir, "tapset/", NULL);
	g_autofree char *ours = path_of_data("tapsets");
	g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
	GPtrArray *found = g_ptr_array_new();

	for (guint i = 0; survey->mentions && i < survey->mentions->len; i++) {
		struct mention *mention =
			&g_array_index(survey->mentions, struct mention, i);

		if (mention->kind == kind &&
		    !g_str_has_prefix(mention->file, theirs) &&
		    !g_str_has_prefix(mention->file, ours) &&
		    g_hash_table_add(seen, (char *)mention->name))
			g_ptr_array_add(found, mention);
	}
	return found;
}

enum headers_found headers_digest(GChecksum *key, enum mention_kind kind,
				  const struct command *command,
				  const struct platform *platform,
				  const struct script *script)
{
	g_autoptr(GPtrArray) mentions =
		find_users(kind, platform->stock, &script->survey);
	struct search s = search_begin(key, command, platform);

	for (guint i = 0; i < mentions->len; i++)
		search_mention(&s, mentions->pdata[i]);
	/* stap may understand a script that we could not survey. */
	if (kind == M_C_CODE && !script->survey.scalars)
		for (size_t i = 0; i < script->request.script_count; i++)
			search_code(&s, script->request.scripts[i].text, NULL);
	return search_end(&s);
}

/* Beside typequery_HASH.so or .ko, a log says what the hash was made of. */
static void remove_types(const char *home, const char *headers)
{
	g_autofree char *pattern =
		g_build_filename(home, "cache/*/typequery_*.[sk]o", NULL);
	g_autofree char *line = g_strconcat(": ", headers, "\n", NULL);
	glob_t found = { 0 };

	glob(pattern, 0, NULL, &found);
	for (size_t i = 0; i < found.gl_pathc; i++) {
		const char *path = found.gl_pathv[i];
		g_autofree char *name =
			g_strdup_printf("%.*s_hash.log",
					(int)(strrchr(path, '.') - path), path);
		g_autofree char *log = file_text(name, NULL);

		if (!log || strstr(log, line))
			unlink(path);
	}
	globfree(&found);
}

/* An entry of ours holds the digest that the headers had when HOME last got them. */
static void expire(const char *home, const struct mention *cast,
		   const struct command *command,
		   const struct platform *platform)
{
	g_autoptr(GChecksum) files = g_checksum_new(G_CHECKSUM_SHA256);
	g_autoptr(GChecksum) key = g_checksum_new(G_CHECKSUM_SHA256);
	struct search s = search_begin(files, command, platform);
	g_autofree char *entry = NULL;
	g_autofree char *before = NULL;
	int lock;

	search_mention(&s, cast);
	if (search_end(&s) == HEADERS_UNKNOWN)
		digest_unique(files);
	digest_text(key, home);
	digest_text(key, platform->kernel->build);
	digest_text(key, cast->name);
	entry = store_entry(KIND, key);
	before = file_text(entry, NULL);
	if (!g_strcmp0(before, g_checksum_get_string(files)))
		return;
	lock = store_lock(KIND);
	remove_types(home, cast->name);
	file_keep(entry, g_checksum_get_string(files), -1, NULL);
	if (lock >= 0)
		close(lock);
}

void headers_expire_types(const struct command *command,
			  const struct platform *platform,
			  const struct script *script)
{
	g_autoptr(GPtrArray) casts =
		find_users(M_HEADERS, platform->stock, &script->survey);
	g_autofree char *usual = path_in_user_dir(".");

	for (guint i = 0; i < casts->len; i++)
		expire(g_environ_getenv(command->env, "SYSTEMTAP_DIR") ?: usual,
		       casts->pdata[i], command, platform);
}
