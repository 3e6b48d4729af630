// SPDX-License-Identifier: GPL-2.0-or-later
/* stap-deferred-report: the command line. */
#include <err.h>
#include <locale.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/utsname.h>

#include "annotate.h"
#include "config.h"
#include "ctf.h"
#include "flamegraph.h"
#include "fold.h"
#include "pcapng.h"
#include "serial_view.h"
#include "timeline.h"
#include "trace_event.h"

#define EXIT_USAGE 2
/* Output that was last written this near a guest's end is taken for the guest's. */
#define SAME_RUN_SECONDS 10

static struct {
	char *kallsyms, *release, *debug_dir, *vmlinux, *flamegraph, *pcapng;
	char *ctf;
	char **modules, **programs, **files;
	gboolean exact, json, folded, no_headings, serial, version;
	enum counts counts;
} options;

static gboolean parse_counts(const char *option, const char *value,
			     void *data G_GNUC_UNUSED, GError **error)
{
	static const char *const names[] = {
		[COUNTS_AUTO] = "auto",
		[COUNTS_BEFORE] = "before",
		[COUNTS_AFTER] = "after",
		[COUNTS_NONE] = "none",
	};

	for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
		if (!strcmp(value, names[i])) {
			options.counts = i;
			return true;
		}
	}
	g_set_error(error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE,
		    "%s takes auto, before, after or none", option);
	return false;
}

/* clang-format off */
static const GOptionEntry entries[] = {
	{ "json", 'j', 0, G_OPTION_ARG_NONE, &options.json,
	  "Write a binary stream, or wakeup-latency.stp's outliers, as a timeline", NULL },
	{ "ctf", 0, 0, G_OPTION_ARG_FILENAME, &options.ctf,
	  "Write a binary stream as a CTF trace", "DIR" },
	{ "folded", 0, 0, G_OPTION_ARG_NONE, &options.folded,
	  "Write the backtraces as folded stacks", NULL },
	{ "flamegraph", 0, 0, G_OPTION_ARG_FILENAME, &options.flamegraph,
	  "Draw the backtraces as a flame graph", "FILE.svg" },
	{ "counts", 0, 0, G_OPTION_ARG_CALLBACK, parse_counts,
	  "Where a stack's count is: auto, before, after or none", "WHERE" },
	{ "no-headings", 0, 0, G_OPTION_ARG_NONE, &options.no_headings,
	  "Do not make the line above a stack its root", NULL },
	{ "serial", 0, 0, G_OPTION_ARG_NONE, &options.serial,
	  "Show the output of uart-trace.stp as bytes, settings and errors", NULL },
	{ "pcapng", 0, 0, G_OPTION_ARG_FILENAME, &options.pcapng,
	  "Write those as a capture for Wireshark", "FILE.pcapng" },
	{ "kallsyms", 'k', 0, G_OPTION_ARG_FILENAME, &options.kallsyms,
	  "The traced boot's /proc/kallsyms, for bare addresses", "FILE" },
	{ "release", 'r', 0, G_OPTION_ARG_FILENAME, &options.release,
	  "The traced kernel (default: the running one, or the last guest's)", "RELEASE" },
	{ "debug-dir", 'd', 0, G_OPTION_ARG_FILENAME, &options.debug_dir,
	  "Where debuginfo is installed (default: /usr/lib/debug)", "DIR" },
	{ "vmlinux", 'e', 0, G_OPTION_ARG_FILENAME, &options.vmlinux,
	  "The kernel's ELF file, instead of a search", "FILE" },
	{ "module", 'm', 0, G_OPTION_ARG_FILENAME_ARRAY, &options.modules,
	  "A module's ELF file; may be repeated", "FILE" },
	{ "program", 'p', 0, G_OPTION_ARG_FILENAME_ARRAY, &options.programs,
	  "A program's or library's ELF file; may be repeated", "FILE" },
	{ "exact", 'x', 0, G_OPTION_ARG_NONE, &options.exact,
	  "The addresses are not return addresses", NULL },
	{ "version", 'V', 0, G_OPTION_ARG_NONE, &options.version,
	  "Print the version", NULL },
	{ G_OPTION_REMAINING, 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &options.files,
	  NULL, "[FILE]" },
	{ 0 },
};
/* clang-format on */

static const char *misuse(void)
{
	const char *svg = options.flamegraph;
	const char *capture = options.pcapng;
	bool folding = options.folded || svg;

	if (options.files && options.files[1])
		return "expected one file of saved output";
	if (folding && options.json)
		return "--json does not go with --folded or --flamegraph";
	if (!folding && (options.counts || options.no_headings))
		return "--counts and --no-headings need --folded or --flamegraph";
	/* Or "--flamegraph run.txt" would write over the trace. */
	if (svg && strcmp(svg, "-") != 0 && !g_str_has_suffix(svg, ".svg"))
		return "--flamegraph takes the file to draw, whose name ends in .svg";
	if (svg && !strcmp(svg, "-") && options.folded)
		return "--folded and --flamegraph=- both need the standard output";
	if ((options.serial || capture) && (folding || options.json))
		return "--serial and --pcapng go with no other kind of report";
	if (capture && strcmp(capture, "-") != 0 &&
	    !g_str_has_suffix(capture, ".pcapng"))
		return "--pcapng takes the file to write, whose name ends in .pcapng";
	if (capture && !strcmp(capture, "-") && options.serial)
		return "--serial and --pcapng=- both need the standard output";
	if (options.ctf &&
	    (folding || options.json || options.serial || capture))
		return "--ctf goes with no other kind of report";
	return NULL;
}

static bool parse_options(int argc, char **argv)
{
	g_autoptr(GOptionContext) context = g_option_context_new(NULL);
	g_autoptr(GError) error = NULL;

	g_option_context_set_summary(
		context,
		"Print a binary stream as text, add function, file and line to the addresses in\nsaved text, or turn either into a picture.");
	g_option_context_add_main_entries(context, entries, NULL);
	if (!g_option_context_parse(context, &argc, &argv, &error)) {
		warnx("%s; see --help", error->message);
		return false;
	}
	if (misuse()) {
		warnx("%s; see --help", misuse());
		return false;
	}
	return true;
}

static bool add_named_images(struct library *library, struct programs *programs)
{
	if (options.vmlinux && !library_add_kernel(library, options.vmlinux))
		return false;
	for (char **path = options.modules; path && *path; path++)
		if (!library_add_module(library, *path))
			return false;
	for (char **path = options.programs; path && *path; path++)
		if (!programs_add(programs, *path))
			return false;
	return true;
}

static bool report_stacks(struct input *input, struct programs *programs,
			  const struct kallsyms *kallsyms)
{
	const struct fold_options how = {
		.counts = options.counts,
		.headings = !options.no_headings,
		.exact = options.exact,
		.kallsyms = kallsyms,
		.programs = programs,
	};
	g_autoptr(GPtrArray) lines = NULL;
	g_autofree char *renderer = NULL, *title = NULL;
	const struct losses *losses;

	/* Look first: a pipe can be read only once. */
	if (options.flamegraph) {
		renderer = flamegraph_renderer();
		if (!renderer)
			return false;
	}
	lines = fold(input, &how);
	if (!lines)
		return false;
	losses = input_losses(input);
	if (losses_total(losses))
		title = g_strdup_printf(
			"Lost hits, missing from this graph: %" G_GUINT64_FORMAT,
			losses_total(losses));
	else
		title = g_strdup(
			losses->incomplete ?
				"Part of the recording may be missing" :
				"Flame Graph");
	for (size_t i = 0; options.folded && i < lines->len; i++)
		puts(lines->pdata[i]);
	return !renderer ||
	       flamegraph_write(renderer, title, lines, options.flamegraph);
}

static bool report_timeline(struct input *input, struct resolver *resolver)
{
	struct trace_file file;

	begin_trace(&file, stdout);
	write_trace_events(input, resolver, &file);
	if (input_stream(input))
		write_timeline(input->stream, &file);
	end_trace(&file);
	if (!file.events && !input->stream && !input->failed)
		warnx("%s holds no outlier from wakeup-latency.stp, and no binary stream; lower its -G threshold_us, or record with --deferred-format=binary",
		      input->name);
	return file.events;
}

static bool report_text(struct input *input, struct resolver *resolver)
{
	struct stream *stream;

	annotate(input, resolver, stdout);
	stream = input_stream(input);
	while (stream && !ferror(stdout) && stream_next(stream)) {
		const GString *text = stream_text(stream);

		fwrite_unlocked(text->str, 1, text->len, stdout);
		/* The next packet of a live stream may be long in coming. */
		if (!stream_is_ahead(stream))
			fflush(stdout);
	}
	return true;
}

static bool report_lines(struct input *input, struct library *library,
			 struct programs *programs,
			 const struct kallsyms *kallsyms)
{
	struct resolver *resolver =
		resolver_new(library, programs, kallsyms, options.exact);
	bool done = options.json ? report_timeline(input, resolver) :
				   report_text(input, resolver);

	resolver_finish(resolver);
	return done;
}

static void report_serial_event(const struct serial_event *event, void *capture)
{
	if (options.serial)
		print_serial_event(event, stdout);
	if (options.pcapng)
		capture_event(capture, event);
}

static bool report_serial(struct input *input)
{
	struct capture capture = { .path = options.pcapng };

	return read_serial(input, report_serial_event, &capture) &&
	       (!options.pcapng || capture_finish(&capture));
}

static bool report_ctf(struct input *input)
{
	while (input_next(input))
		;
	if (input_stream(input))
		return write_ctf(input->stream, options.ctf);
	warnx("%s is not a binary stream, which --ctf needs; record with --deferred-format=binary",
	      input->name);
	return false;
}

static bool came_from(const struct guest *guest, const struct library *library)
{
	struct stat saved;

	if (options.debug_dir || options.vmlinux)
		return false;
	if (options.release)
		return !strcmp(options.release, guest->release) &&
		       !library_has_kernel(library);
	return !library_has_kernel(library) ||
	       (options.files && !stat(options.files[0], &saved) &&
		labs(saved.st_mtime - guest->ended) <= SAME_RUN_SECONDS);
}

static bool report(struct library *library, struct programs *programs,
		   const struct kallsyms *kallsyms)
{
	bool serial = options.serial || options.pcapng;
	bool stacks = options.folded || options.flamegraph;
	struct input input;
	bool done;

	if (!input_open(&input, options.files ? options.files[0] : "-",
			serial || stacks))
		return false;
	if (serial)
		done = report_serial(&input);
	else if (stacks)
		done = report_stacks(&input, programs, kallsyms);
	else if (options.ctf)
		done = report_ctf(&input);
	else
		done = report_lines(&input, library, programs, kallsyms);
	done &= input_close(&input);
	if (fflush(stdout) || ferror(stdout)) {
		warn("cannot write the report");
		return false;
	}
	return done;
}

int main(int argc, char **argv)
{
	struct kallsyms *kallsyms = NULL;
	struct programs *programs;
	struct library *library;
	struct utsname running;
	struct guest *guest;
	const char *debug_dir;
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
	debug_dir = options.debug_dir ?: "/usr/lib/debug";
	programs = programs_new(debug_dir);
	library = library_new(debug_dir, options.release ?: running.release);
	guest = guest_last();
	if (guest && came_from(guest, library))
		library_use_guest(library, guest);
	done = add_named_images(library, programs) &&
	       report(library, programs, kallsyms);
	programs_free(programs);
	library_free(library);
	guest_free(guest);
	kallsyms_free(kallsyms);
	return done ? EXIT_SUCCESS : EXIT_FAILURE;
}
