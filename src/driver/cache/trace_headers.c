// SPDX-License-Identifier: GPL-2.0-or-later
#include "trace_headers.h"

#include "driver/host/files.h"
#include "driver/host/paths.h"
#include "driver/host/store.h"

#include <errno.h>
#include <fnmatch.h>
#include <glob.h>
#include <sys/stat.h>
#include <unistd.h>

#define KIND "tracepoints"
#define MARK "in-use."
#define LETTERS G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_"

/* Most of those that stap compiles.  Any other is never left out. */
static const char *const places[] = {
	"include/trace/events/*.h",
	"include/ras/*_event.h",
	"arch/*/include/asm/trace/*.h",
};

/*
 * stap puts each header in a file of its own.  An empty recipe leaves that without
 * an object.  Newer kernels name it from inside the folder.  stap's own makefile
 * takes the first in the list for kbuild's, so this one stays out of it.
 */
static const char makefile[] =
	"MAKEFILE_LIST :=\n"
	"ifneq ($(findstring /tracequery_kmod_,$(KBUILD_EXTMOD)),)\n"
	"deferred_skipped := $(patsubst %.c,%.o,$(shell grep -lFf "
	"\"$$SYSTEMTAP_DIR/skipped\" $(KBUILD_EXTMOD)/tracequery_kmod_*[0-9].c))\n"
	"$(deferred_skipped) $(notdir $(deferred_skipped)): ;\n"
	"endif\n";

struct header {
	char *name; /* as in an #include */
	char *text;
	bool needed;
};

static void header_clear(void *data)
{
	struct header *header = data;

	g_free(header->name);
	g_free(header->text);
}

static void read_headers(GArray *headers, const char *tree)
{
	for (size_t i = 0; i < G_N_ELEMENTS(places); i++) {
		g_autofree char *pattern =
			g_build_filename(tree, places[i], NULL);
		glob_t found = { 0 };

		glob(pattern, 0, NULL, &found);
		for (size_t n = 0; n < found.gl_pathc; n++) {
			const char *path = found.gl_pathv[n];
			struct header header = { .text = file_text(path,
								   NULL) };

			if (!header.text)
				continue;
			header.name = g_strdup(g_strrstr(path, "include/") +
					       strlen("include/"));
			g_array_append_val(headers, header);
		}
		globfree(&found);
	}
}

static GArray *headers_of(const struct kernel *kernel)
{
	GArray *headers = g_array_new(false, false, sizeof(struct header));

	g_array_set_clear_func(headers, header_clear);
	read_headers(headers, kernel->build);
	if (!headers->len)
		read_headers(headers, kernel->source);
	return headers;
}

/* A tracepoint's name is an argument of a macro: it follows "(" or ",". */
static bool has_name(const char *text, const char *pattern)
{
	if (!strpbrk(pattern, "*?[") && !strstr(text, pattern))
		return false;
	while ((text = strpbrk(text, "(,"))) {
		g_autofree char *word = NULL;

		text += 1 + strspn(text + 1, " \t\n\\");
		word = g_strndup(text, strspn(text, LETTERS));
		if (*word && !fnmatch(pattern, word, 0))
			return true;
	}
	return false;
}

/* NULL if the header does not name exactly one. */
static char *system_of(const char *text)
{
	g_auto(GStrv) parts =
		g_regex_split_simple("^#\\s*define\\s+TRACE_SYSTEM\\s+(\\S+)",
				     text, G_REGEX_MULTILINE | G_REGEX_RAW, 0);

	return g_strv_length(parts) == 3 ? g_strdup(parts[1]) : NULL;
}

static bool is_of_system(const char *text, const char *pattern)
{
	g_autofree char *system = system_of(text);

	return !system || !fnmatch(pattern, system, 0);
}

GPtrArray *trace_headers_declared(const struct kernel *kernel)
{
	g_autoptr(GArray) headers = headers_of(kernel);
	/* DEFINE_EVENT names a class first.  Many headers wrap it in a macro of their own. */
	g_autoptr(GRegex) declaration = g_regex_new(
		"^(?:DEFINE_EVENT\\w*\\(\\s*\\w+\\s*,|(?:TRACE_EVENT\\w*|DECLARE_TRACE\\w*|DEFINE_\\w+_EVENT)\\()\\s*(\\w+)",
		G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
	GPtrArray *names = g_ptr_array_new_with_free_func(g_free);

	for (guint i = 0; i < headers->len; i++) {
		const char *text =
			g_array_index(headers, struct header, i).text;
		g_autofree char *system = system_of(text);
		g_autoptr(GMatchInfo) match = NULL;

		for (g_regex_match(declaration, text, 0, &match);
		     g_match_info_matches(match);
		     g_match_info_next(match, NULL)) {
			g_autofree char *name = g_match_info_fetch(match, 1);

			g_ptr_array_add(names, g_strconcat(system ?: "",
							   system ? ":" : "",
							   name, NULL));
		}
	}
	return names;
}

/* wanted is NAME or SYSTEM:NAME, and either may be a wildcard. */
static void mark_needed(GArray *headers, const char *wanted)
{
	const char *colon = strchr(wanted, ':');
	g_autofree char *system =
		colon ? g_strndup(wanted, (size_t)(colon - wanted)) : NULL;
	const char *name = colon ? colon + 1 : wanted;
	bool declared = false;

	for (guint i = 0; i < headers->len; i++) {
		struct header *header =
			&g_array_index(headers, struct header, i);

		if (!has_name(header->text, name) ||
		    (system && !is_of_system(header->text, system)))
			continue;
		header->needed = true;
		declared |= !strpbrk(name, "*?[");
	}
	/* A macro may put the name together, as for local_timer_entry. */
	for (guint i = 0; !declared && i < headers->len; i++) {
		struct header *header =
			&g_array_index(headers, struct header, i);

		header->needed |=
			strstr(header->text, "##") &&
			(!system || is_of_system(header->text, system));
	}
}

/* Lines for grep. */
static char *list_skipped(const struct kernel *kernel,
			  const struct survey *survey)
{
	g_autoptr(GArray) headers = headers_of(kernel);
	g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
	const GArray *mentions = survey->mentions;
	GString *lines = g_string_new(NULL);

	for (guint i = 0; i < mentions->len; i++) {
		const struct mention *mention =
			&g_array_index(mentions, struct mention, i);

		if (mention->kind == M_TRACEPOINT &&
		    g_hash_table_add(seen, (char *)mention->name))
			mark_needed(headers, mention->name);
	}
	for (guint i = 0; i < headers->len; i++) {
		const struct header *header =
			&g_array_index(headers, struct header, i);

		if (!header->needed && !survey->open_ended)
			g_string_append_printf(lines, "%s>\n", header->name);
	}
	return g_string_free(lines, false);
}

static bool make_cache(const char *entry, const char *skipped)
{
	g_autofree char *rules = g_build_filename(entry, "skip.mk", NULL);
	g_autofree char *list = g_build_filename(entry, "skipped", NULL);
	g_autofree char *link = g_build_filename(entry, "rc", NULL);
	g_autofree char *name = path_in_user_dir("rc");
	g_autofree char *rc = g_canonicalize_filename(name, NULL);
	int lock = store_lock(KIND);
	bool made;

	made = file_exists(rules, NULL) ||
	       (!g_mkdir_with_parents(entry, 0700) &&
		(!symlink(rc, link) || errno == EEXIST) &&
		file_keep(list, skipped, -1, NULL) &&
		file_keep(rules, makefile, -1, NULL));
	if (lock >= 0)
		close(lock);
	return made;
}

/* What stap has learnt of the kernel's features takes long too, and is named by hash. */
static void share_features(const char *cache)
{
	g_autofree char *pattern = path_in_user_dir("{.,deferred/" KIND
						    "/*}/cache/*/stapconf_*.h");
	glob_t found = { 0 };

	glob(pattern, GLOB_BRACE, NULL, &found);
	for (size_t i = 0; i < found.gl_pathc; i++) {
		const char *from = found.gl_pathv[i];
		g_autofree char *to =
			g_strconcat(cache, g_strrstr(from, "/cache/"), NULL);
		g_autofree char *folder = g_path_get_dirname(to);

		if (!file_exists(to, NULL) &&
		    !g_mkdir_with_parents(folder, 0700) && link(from, to))
			break;
	}
	globfree(&found);
}

/*
 * If it is stopped, stap remembers as failures the headers that it had not got to.
 * A run that did not end well has left its mark.
 */
static void forget_failures(const char *entry)
{
	g_autoptr(GPtrArray) names = NULL;
	g_autofree char *pattern = g_build_filename(entry, MARK "*", NULL);
	bool spoilt = false;
	glob_t marks = { 0 };

	glob(pattern, 0, NULL, &marks);
	for (size_t i = 0; i < marks.gl_pathc; i++)
		spoilt |= !file_exists("/proc",
				       strrchr(marks.gl_pathv[i], '.') + 1) &&
			  !unlink(marks.gl_pathv[i]);
	globfree(&marks);
	names = spoilt ? tree_list(entry) : g_ptr_array_new();
	for (guint i = 0; i < names->len; i++) {
		g_autofree char *path =
			g_build_filename(entry, names->pdata[i], NULL);
		struct stat status;

		if (g_pattern_match_simple("cache/*/tracequery_*.o",
					   names->pdata[i]) &&
		    !stat(path, &status) && !status.st_size)
			unlink(path);
	}
}

void trace_headers_settle(const char *mark)
{
	if (mark)
		unlink(mark);
}

char *trace_headers_narrow(struct command *command,
			   const struct platform *platform,
			   const struct survey *survey,
			   struct workspace *workspace)
{
	g_autoptr(GChecksum) key = g_checksum_new(G_CHECKSUM_SHA256);
	g_autofree char *skipped = NULL;
	g_autofree char *entry = NULL;
	g_autofree char *rules = NULL;
	char *mark;

	if (platform->kernels->len == 1 && survey_has(survey, M_TRACEPOINT) &&
	    !g_getenv("MAKEFILES"))
		skipped = list_skipped(platform->kernel, survey);
	if (skipped) {
		digest_text(key, skipped);
		digest_text(key, makefile);
		entry = store_entry(KIND, key);
	}
	/* make splits MAKEFILES at spaces. */
	if (!entry || strpbrk(entry, " \t\n") || !make_cache(entry, skipped) ||
	    !workspace_open(workspace)) {
		g_autofree char *usual = path_in_user_dir(".");

		share_features(usual);
		return NULL;
	}
	share_features(entry);
	forget_failures(entry);
	mark = g_strdup_printf("%s/" MARK "%d", entry, getpid());
	g_file_set_contents_full(mark, "", 0, G_FILE_SET_CONTENTS_NONE, 0600,
				 NULL);
	rules = g_build_filename(entry, "skip.mk", NULL);
	command_setenv(command, "SYSTEMTAP_DIR", entry);
	command_setenv(command, "MAKEFILES", rules);
	return mark;
}
