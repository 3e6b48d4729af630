// SPDX-License-Identifier: GPL-2.0-or-later
#include "options.h"

#include "driver/host/complain.h"
#include "driver/host/paths.h"

#include <getopt.h>
#include <wordexp.h>

/* The '-' has operands returned in place, and the ':' keeps getopt quiet. */
#define SHORT_OPTIONS \
	"-:hVvtp:I:e:E:o:R:r:a:m:kgPc:x:D:bs:uqiwl:d:L:FS:B:J:jWG:T:"
#define OPERAND 1

/*
 * All of stap's, so that abbreviations and values are read as it reads them.
 * One that is missing here is passed on too, if it is a single word.
 */
static const struct option long_options[] = {
	{ "all-modules", no_argument, NULL, OPT_ALL_MODULES },
	{ "benchmark-sdt", no_argument, NULL, OPT_OTHER },
	{ "benchmark-sdt-loops", required_argument, NULL, OPT_OTHER },
	{ "benchmark-sdt-threads", required_argument, NULL, OPT_OTHER },
	{ "bpf", no_argument, NULL, OPT_BPF },
	{ "build-as", optional_argument, NULL, OPT_BUILD_AS },
	{ "check-version", no_argument, NULL, OPT_OTHER },
	{ "clean-cache", no_argument, NULL, OPT_OTHER },
	{ "client-options", no_argument, NULL, OPT_CLIENT },
	{ "color", optional_argument, NULL, OPT_COLOR },
	{ "colour", optional_argument, NULL, OPT_COLOR },
	{ "compatible", required_argument, NULL, OPT_COMPATIBLE },
	{ "disable-cache", no_argument, NULL, OPT_NO_CACHE },
	{ "download-debuginfo", optional_argument, NULL, OPT_DOWNLOAD },
	{ "dump-functions", no_argument, NULL, OPT_DUMP },
	{ "dump-probe-aliases", no_argument, NULL, OPT_DUMP },
	{ "dump-probe-types", no_argument, NULL, OPT_DUMP },
	{ "dyninst", no_argument, NULL, OPT_DYNINST },
	{ "example", no_argument, NULL, OPT_EXAMPLE },
	{ "help", no_argument, NULL, 'h' },
	{ "interactive", no_argument, NULL, 'i' },
	{ "ldd", no_argument, NULL, OPT_LDD },
	{ "list-servers", optional_argument, NULL, OPT_OTHER },
	{ "modinfo", required_argument, NULL, OPT_OTHER },
	{ "monitor", optional_argument, NULL, OPT_MONITOR },
	{ "no-global-var-display", no_argument, NULL, OPT_OTHER },
	{ "poison-cache", no_argument, NULL, OPT_NO_CACHE },
	{ "privilege", required_argument, NULL, OPT_PRIVILEGE },
	{ "prologue-searching", optional_argument, NULL, OPT_PROLOGUES },
	{ "remote", required_argument, NULL, OPT_REMOTE },
	{ "remote-prefix", no_argument, NULL, OPT_OTHER },
	{ "rlimit-as", required_argument, NULL, OPT_OTHER },
	{ "rlimit-cpu", required_argument, NULL, OPT_OTHER },
	{ "rlimit-fsize", required_argument, NULL, OPT_OTHER },
	{ "rlimit-nproc", required_argument, NULL, OPT_OTHER },
	{ "rlimit-stack", required_argument, NULL, OPT_OTHER },
	{ "runtime", required_argument, NULL, OPT_RUNTIME },
	{ "save-uprobes", no_argument, NULL, OPT_OTHER },
	{ "sign-module", optional_argument, NULL, OPT_SIGN },
	{ "skip-badvars", no_argument, NULL, OPT_SKIP_BADVARS },
	{ "suppress-handler-errors", no_argument, NULL, OPT_SUPPRESS_ERRORS },
	{ "suppress-time-limits", no_argument, NULL, OPT_OTHER },
	{ "sysenv", required_argument, NULL, OPT_OTHER },
	{ "sysroot", required_argument, NULL, OPT_SYSROOT },
	{ "target-namespaces", required_argument, NULL, OPT_NAMESPACES },
	{ "tmpdir", required_argument, NULL, OPT_TMPDIR },
	{ "trust-servers", optional_argument, NULL, OPT_OTHER },
	{ "unprivileged", no_argument, NULL, OPT_UNPRIVILEGED },
	{ "use-http-server", required_argument, NULL, OPT_SERVER },
	{ "use-server", optional_argument, NULL, OPT_SERVER },
	{ "use-server-on-error", optional_argument, NULL, OPT_OTHER },
	{ "version", no_argument, NULL, 'V' },
	{ "vp", required_argument, NULL, OPT_OTHER },
	{ NULL, 0, NULL, 0 },
};

static void option_free(void *data)
{
	struct stap_option *option = data;

	g_free(option->word);
	g_free(option->value);
	g_free(option);
}

static struct stap_option *append(struct options *options, int id,
				  const char *word, const char *value)
{
	struct stap_option *option = g_new0(struct stap_option, 1);

	option->id = id;
	option->word = g_strdup(word);
	option->value = g_strdup(value);
	option->apart = value != NULL;
	g_ptr_array_add(options->given, option);
	return option;
}

/* stap sees to the rc file's itself. */
static void set_timeout(struct options *options, const char *seconds,
			bool from_rc)
{
	char *end;
	double ms = 1000 * g_ascii_strtod(seconds, &end);

	if (*end || !(ms >= 1 && ms <= INT_MAX)) {
		options->malformed = true;
	} else if (!from_rc) {
		g_free(options->ours.timeout_ms);
		options->ours.timeout_ms = g_strdup_printf("%d", (int)ms);
	}
}

/* Records what getopt has just returned, having read it from WORD. */
static void record(struct options *options, int id, const char *word,
		   const char *next, bool from_rc)
{
	bool known = id != '?' && id != ':';
	char letter[] = { '-', (char)(known ? id : optopt), '\0' };
	bool is_long = g_str_has_prefix(word, "--");
	struct stap_option *option;

	if (id == ':' || (id == 'e' && options_find(options, 'e')))
		options->malformed = true;
	if (id == 'T')
		set_timeout(options, optarg, from_rc);
	if (id == 'e' && from_rc)
		options->script_in_rc = true;
	option = append(options, known ? id : OPT_OTHER,
			is_long ? word : letter, known ? optarg : NULL);
	option->from_rc = from_rc;
	if (is_long && optarg != next)
		option->apart = false;
}

static void add_operand(struct options *options, const char *word, bool from_rc)
{
	if (from_rc)
		options->script_in_rc = true;
	else
		g_ptr_array_add(options->operands, g_strdup(word));
}

static bool take_ours(struct options *options, const char *word,
		      const char *next, bool from_rc)
{
	int used;

	if (from_rc)
		return complain(
			"%s cannot be in SystemTap's rc file, which the real stap reads too; give it on the command line",
			word);
	used = settings_take(&options->ours, word, next);
	optind += used - 1;
	options->edited = true;
	return used > 0;
}

static bool parse_words(struct options *options, int argc, char **argv,
			bool from_rc)
{
	bool permute = !g_getenv("POSIXLY_CORRECT");

	optind = 0;
	while (MAX(optind, 1) < argc) {
		const char *word = argv[MAX(optind, 1)];
		const char *next = argv[MAX(optind, 1) + 1];
		int id = getopt_long(argc, argv, SHORT_OPTIONS, long_options,
				     NULL);

		if (id < 0)
			break;
		if (id == OPERAND) {
			add_operand(options, word, from_rc);
			if (!permute)
				break;
		} else if (!settings_claim(word)) {
			record(options, id, word, next, from_rc);
		} else if (!take_ours(options, word, next, from_rc)) {
			return false;
		}
	}
	for (int i = MAX(optind, 1); i < argc; i++)
		add_operand(options, argv[i], from_rc);
	return true;
}

/* Each line is split as a shell would split it, but runs no command. */
static bool parse_rc(struct options *options)
{
	g_autofree char *path = path_in_user_dir("rc");
	g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
	g_autofree char *text = NULL;
	g_auto(GStrv) lines = NULL;
	g_auto(GStrv) argv = NULL;

	if (!g_file_get_contents(path, &text, NULL, NULL))
		return true;
	g_strv_builder_add(builder, path);
	lines = g_strsplit(text, "\n", -1);
	for (char **line = lines; *line; line++) {
		wordexp_t words;

		if (wordexp(*line, &words, WRDE_NOCMD | WRDE_UNDEF))
			return complain(
				"%s:%td: cannot split the line into words; check its quotes and variables",
				path, line - lines + 1);
		for (size_t i = 0; i < words.we_wordc; i++)
			g_strv_builder_add(builder, words.we_wordv[i]);
		wordfree(&words);
	}
	argv = g_strv_builder_end(builder);
	return parse_words(options, (int)g_strv_length(argv), argv, true);
}

bool options_parse(struct options *options, int argc, char **argv)
{
	*options = (struct options){
		.argv = argv,
		.given = g_ptr_array_new_with_free_func(option_free),
		.operands = g_ptr_array_new_with_free_func(g_free),
	};
	if (!parse_rc(options) || !parse_words(options, argc, argv, false))
		return false;
	if (!settings_check_guest(&options->ours))
		return false;
	for (guint i = 0; i < options->given->len; i++) {
		const struct stap_option *option = options->given->pdata[i];

		if (option->id == 'D' &&
		    !settings_allow_macro(&options->ours, option->value))
			return false;
	}
	return true;
}

void options_clear(struct options *options)
{
	g_ptr_array_unref(options->given);
	g_ptr_array_unref(options->operands);
	settings_clear(&options->ours);
}

struct stap_option *options_find(const struct options *options, int id)
{
	for (guint i = options->given->len; i--;) {
		struct stap_option *option = options->given->pdata[i];

		if (option->id == id)
			return option;
	}
	return NULL;
}

const char *options_value(const struct options *options, int id)
{
	const struct stap_option *option = options_find(options, id);

	return option ? option->value : NULL;
}

void options_add(struct options *options, int id, const char *word,
		 const char *value)
{
	append(options, id, word, value);
	options->edited = true;
}

void options_drop(struct options *options, int id)
{
	for (guint i = options->given->len; i--;) {
		const struct stap_option *option = options->given->pdata[i];

		if (option->id == id && !option->from_rc) {
			g_ptr_array_remove_index(options->given, i);
			options->edited = true;
		}
	}
}

void options_drop_last(struct options *options, int id)
{
	g_ptr_array_remove(options->given, options_find(options, id));
}

bool options_list_only(const struct options *options)
{
	return options_find(options, 'l') || options_find(options, 'L') ||
	       options_find(options, OPT_DUMP);
}

bool options_reach_run(const struct options *options)
{
	const char *pass = options_value(options, 'p');

	return !options_list_only(options) && !options->ours.explain &&
	       (!pass || g_ascii_strtoull(pass, NULL, 10) == 5);
}

static void add_words(GStrvBuilder *argv, char *const *words)
{
	for (; words && *words; words++)
		g_strv_builder_add(argv, *words);
}

static void add_parsed(GStrvBuilder *argv, const struct options *options)
{
	for (guint i = 0; i < options->given->len; i++) {
		const struct stap_option *option = options->given->pdata[i];

		if (option->from_rc || option->withheld)
			continue;
		g_strv_builder_add(argv, option->word);
		if (option->apart)
			g_strv_builder_add(argv, option->value);
	}
}

char **options_command(const struct options *options, const char *program,
		       char *const *extra)
{
	g_autoptr(GStrvBuilder) argv = g_strv_builder_new();

	g_strv_builder_add(argv, program);
	if (!options->edited && (!extra || !*extra)) {
		add_words(argv, options->argv + 1);
		return g_strv_builder_end(argv);
	}
	add_parsed(argv, options);
	/* The last option may lack its value, and must not be lent one. */
	if (options->malformed)
		return g_strv_builder_end(argv);
	add_words(argv, extra);
	if (options->operands->len)
		g_strv_builder_add(argv, "--");
	for (guint i = 0; i < options->operands->len; i++)
		g_strv_builder_add(argv, options->operands->pdata[i]);
	return g_strv_builder_end(argv);
}
