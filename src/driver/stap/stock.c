// SPDX-License-Identifier: GPL-2.0-or-later
#include "stock.h"

#include "driver/host/complain.h"
#include "driver/host/files.h"
#include "driver/host/store.h"

#include <stdint.h>
#include <sys/stat.h>
#include <unistd.h>

#define CHOICE_VARIABLE "STAP_DEFERRED_STAP"

/*
 * A `stap` on the PATH may be a script that runs us, or another copy of us.
 * Each candidate is first asked about itself with this set; if the question
 * comes back to us we fail, and the search moves on.
 */
#define GUARD_VARIABLE "STAP_DEFERRED_ASKING"

bool stock_is_asking(void)
{
	return g_getenv(GUARD_VARIABLE) != NULL;
}

static char *text_after(const char *text, const char *lead, const char *stops)
{
	const char *start = text ? strstr(text, lead) : NULL;

	if (!start)
		return NULL;
	start += strlen(lead);
	start += strspn(start, " ");
	return g_strndup(start, strcspn(start, stops));
}

/* Its help names both its version and its built-in runtime folder. */
static char *ask_for_help(const char *program)
{
	const char *argv[] = { program, "--help", NULL };
	g_auto(GStrv) env = g_get_environ();
	char *help = NULL;

	env = g_environ_setenv(env, GUARD_VARIABLE, "1", true);
	env = g_environ_setenv(env, "LC_ALL", "C", true);
	env = g_environ_setenv(env, "SYSTEMTAP_DIR", "/dev/null", true);
	env = g_environ_unsetenv(env, "SYSTEMTAP_RUNTIME");
	g_spawn_sync(NULL, (char **)argv, env, G_SPAWN_STDERR_TO_DEV_NULL, NULL,
		     NULL, &help, NULL, NULL, NULL);
	return help;
}

static char *runtime_in(const char *help)
{
	return text_after(help, "for runtime, instead of\n", "\n");
}

static bool read_help(struct stock *stock, const char *help)
{
	g_autofree char *version =
		text_after(help, "translator/driver (version", "/,)\n");
	g_autofree char *runtime = runtime_in(help);

	if (!version || !runtime)
		return false;
	stock->version = g_steal_pointer(&version);
	stock->data_dir = g_path_get_dirname(runtime);
	return true;
}

static char *answer_file(const char *program, const struct stat *status)
{
	g_autofree char *identity = g_strdup_printf(
		"%s %ju %jd %jd.%ld", program, (uintmax_t)status->st_ino,
		(intmax_t)status->st_size, (intmax_t)status->st_mtim.tv_sec,
		status->st_mtim.tv_nsec);
	g_autofree char *digest =
		g_compute_checksum_for_string(G_CHECKSUM_SHA256, identity, -1);
	g_autofree char *store = store_open();

	return g_strdup_printf("%s/help-%.16s", store, digest);
}

/* A script that starts stap stays the same when stap is upgraded. */
static bool is_older_than_runtime(const char *answer, const char *help)
{
	g_autofree char *runtime = runtime_in(help);
	struct stat kept, folder;

	return runtime && !stat(answer, &kept) && !stat(runtime, &folder) &&
	       folder.st_ctime > kept.st_mtime;
}

/* Starting stap is slow, so its answer is kept until the program changes. */
static bool describe(struct stock *stock, const char *program,
		     const struct stat *status)
{
	g_autofree char *path = answer_file(program, status);
	g_autofree char *kept = NULL;
	g_autofree char *help = NULL;

	if (g_file_get_contents(path, &kept, NULL, NULL) &&
	    !is_older_than_runtime(path, kept) && read_help(stock, kept))
		return true;
	help = ask_for_help(program);
	if (!read_help(stock, help))
		return false;
	file_keep(path, help, -1, NULL);
	return true;
}

static bool try_program(struct stock *stock, const char *program)
{
	struct stat status, self;

	if (stat(program, &status) || !S_ISREG(status.st_mode) ||
	    access(program, X_OK))
		return false;
	if (!stat("/proc/self/exe", &self) && self.st_dev == status.st_dev &&
	    self.st_ino == status.st_ino)
		return false;
	if (!describe(stock, program, &status))
		return false;
	stock->stap = g_strdup(program);
	return true;
}

static bool search(struct stock *stock)
{
	const char *chosen = g_getenv(CHOICE_VARIABLE);
	const char *path = g_getenv("PATH");
	g_auto(GStrv) dirs = g_strsplit(path ? path : "/usr/bin:/bin", ":", -1);

	if (chosen)
		return try_program(stock, chosen);
	for (char **dir = dirs; *dir; dir++) {
		g_autofree char *program =
			g_build_filename(**dir ? *dir : ".", "stap", NULL);

		if (try_program(stock, program))
			return true;
	}
	return false;
}

bool stock_find(struct stock *stock, const struct options *options)
{
	const char *runtime = options_value(options, 'R');

	if (!search(stock))
		return false;
	if (!runtime)
		runtime = g_getenv("SYSTEMTAP_RUNTIME");
	if (runtime)
		stock->runtime = file_resolve(runtime);
	if (!stock->runtime)
		stock->runtime = runtime ? g_strdup(runtime) :
					   g_build_filename(stock->data_dir,
							    "runtime", NULL);
	return true;
}

bool stock_complain_missing(void)
{
	const char *chosen = g_getenv(CHOICE_VARIABLE);

	if (chosen)
		return complain(
			"%s names %s, which is not SystemTap's own stap; correct or unset it",
			CHOICE_VARIABLE, chosen);
	return complain(
		"SystemTap's own stap is not on the PATH; run `apt-get install systemtap`, or name it in %s",
		CHOICE_VARIABLE);
}

char *stock_staprun(const struct stock *stock)
{
	const char *chosen = g_getenv("SYSTEMTAP_STAPRUN");
	g_autofree char *path = NULL;

	if (chosen)
		return g_strdup(chosen);
	path = g_canonicalize_filename("../../bin/staprun", stock->data_dir);
	if (!access(path, F_OK))
		return g_steal_pointer(&path);
	return g_strdup("staprun");
}

void stock_clear(struct stock *stock)
{
	g_free(stock->stap);
	g_free(stock->version);
	g_free(stock->data_dir);
	g_free(stock->runtime);
}
