// SPDX-License-Identifier: GPL-2.0-or-later
/* stap-deferred-report: the command line. */
#include <err.h>
#include <locale.h>
#include <stdlib.h>
#include <sys/utsname.h>

#include "annotate.h"
#include "config.h"
#include "trace_event.h"

#define EXIT_USAGE 2

static struct {
	char *kallsyms, *release, *debug_dir, *vmlinux;
	char **modules, **files;
	gboolean exact, json, version;
} options;

/* clang-format off */
static const GOptionEntry entries[] = {
	{ "json", 'j', 0, G_OPTION_ARG_NONE, &options.json,
	  "Write the outliers of wakeup-latency.stp as Trace Event JSON", NULL },
	{ "kallsyms", 'k', 0, G_OPTION_ARG_FILENAME, &options.kallsyms,
	  "The traced boot's /proc/kallsyms, for bare addresses", "FILE" },
	{ "release", 'r', 0, G_OPTION_ARG_FILENAME, &options.release,
	  "The traced kernel (default: the running one)", "RELEASE" },
	{ "debug-dir", 'd', 0, G_OPTION_ARG_FILENAME, &options.debug_dir,
	  "Where debuginfo is installed (default: /usr/lib/debug)", "DIR" },
	{ "vmlinux", 'e', 0, G_OPTION_ARG_FILENAME, &options.vmlinux,
	  "The kernel's ELF file, instead of a search", "FILE" },
	{ "module", 'm', 0, G_OPTION_ARG_FILENAME_ARRAY, &options.modules,
	  "A module's ELF file; may be repeated", "FILE" },
	{ "exact", 'x', 0, G_OPTION_ARG_NONE, &options.exact,
	  "The addresses are not return addresses", NULL },
	{ "version", 'V', 0, G_OPTION_ARG_NONE, &options.version,
	  "Print the version", NULL },
	{ G_OPTION_REMAINING, 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &options.files,
	  NULL, "[FILE]" },
	{ 0 },
};
/* clang-format on */

static bool parse_options(int argc, char **argv)
{
	g_autoptr(GOptionContext) context = g_option_context_new(NULL);
	g_autoptr(GError) error = NULL;

	g_option_context_set_summary(
		context,
		"Add function, file and line to the kernel addresses in saved SystemTap output.");
	g_option_context_add_main_entries(context, entries, NULL);
	if (!g_option_context_parse(context, &argc, &argv, &error)) {
		warnx("%s; see --help", error->message);
		return false;
	}
	if (options.files && options.files[1]) {
		warnx("expected one file of saved output; see --help");
		return false;
	}
	return true;
}

static bool add_named_images(struct library *library)
{
	if (options.vmlinux && !library_add_kernel(library, options.vmlinux))
		return false;
	for (char **path = options.modules; path && *path; path++)
		if (!library_add_module(library, *path))
			return false;
	return true;
}

static bool report(struct library *library, const struct kallsyms *kallsyms)
{
	struct resolver *resolver;
	struct input input;

	if (!input_open(&input, options.files ? options.files[0] : "-"))
		return false;
	resolver = resolver_new(library, kallsyms, options.exact);
	if (options.json)
		write_trace_events(&input, resolver, stdout);
	else
		annotate(&input, resolver, stdout);
	resolver_finish(resolver);
	input_close(&input);
	if (fflush(stdout) || ferror(stdout)) {
		warn("cannot write the report");
		return false;
	}
	return !input.failed;
}

int main(int argc, char **argv)
{
	struct kallsyms *kallsyms = NULL;
	struct library *library;
	struct utsname running;
	bool done;

	setlocale(LC_CTYPE, "");
	if (!parse_options(argc, argv))
		return EXIT_USAGE;
	if (options.version) {
		puts("stap-deferred-report " PACKAGE_VERSION);
		return EXIT_SUCCESS;
	}
	if (options.kallsyms) {
		kallsyms = kallsyms_read(options.kallsyms);
		if (!kallsyms)
			return EXIT_FAILURE;
	}

	uname(&running);
	library = library_new(options.debug_dir ?: "/usr/lib/debug",
			      options.release ?: running.release);
	done = add_named_images(library) && report(library, kallsyms);
	library_free(library);
	kallsyms_free(kallsyms);
	return done ? EXIT_SUCCESS : EXIT_FAILURE;
}
