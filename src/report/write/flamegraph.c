// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * flamegraph.pl reads meaning into names.  Debian's copy turns <> into (), takes
 * a last word of digits for a count, and pastes names into JavaScript.  So it is
 * given only letters: each other ASCII character travels as a stand-in from
 * Unicode's private use area, which fold() never writes, and is put back as XML
 * text.  A stand-in is one character wide, so labels are still cut to fit.
 */
#include "flamegraph.h"

#include <err.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "folded.h"
#include "output.h"

#define DEBIAN_RENDERER "/usr/share/perl5/Devel/NYTProf/flamegraph.pl"
#define STAND_INS 0xe000

#define TITLE "find_child(e, \"title\").textContent"

/* For Debian's copy, which is old.  In a current one they match nothing. */
static const struct {
	const char *pattern, *replacement;
} repairs[] = {
	/* Hovering reads the name from the box, not from a string in code. */
	{ "onmouseover=\"s\\('[^\"]*'\\)\"",
	  "onmouseover=\"s(find_child(this, 'title').textContent)\"" },
	/* Search sees the whole name, not only its first word. */
	{ "\\Qfunc = func.replace(/ .*/, \"\");\\E",
	  "func = " TITLE ".replace(/ [(][^(]*$/, \"\");" },
	/* Zooming takes the count off a label, not the function's arguments. */
	{ "\\Q" TITLE ".replace(/\\([^(]*\\)/,\\E",
	  TITLE ".replace(/ [(][^(]*$/," },
	/* The button for search can be seen. */
	{ "\\.func_g:hover \\{", "#search { opacity:1 !important; } \\0" },
};

static char *flamegraph_renderer(void)
{
	const char *chosen = g_getenv("STAP_DEFERRED_FLAMEGRAPH");
	char *path;

	if (chosen && !*chosen)
		chosen = NULL;
	path = g_find_program_in_path(chosen ?: "flamegraph.pl");
	if (!path && !chosen)
		path = g_find_program_in_path(DEBIAN_RENDERER);
	if (!path)
		warnx("cannot find %s to draw with; install libdevel-nytprof-perl (Debian, Ubuntu), or name a flamegraph.pl in STAP_DEFERRED_FLAMEGRAPH",
		      chosen ?: "flamegraph.pl");
	return path;
}

static GString *disguise(const GPtrArray *lines)
{
	GString *text = g_string_new(NULL);

	for (size_t i = 0; i < lines->len; i++) {
		const char *line = lines->pdata[i], *count = strrchr(line, ' ');

		for (const char *p = line; p < count; p++) {
			if (*p & 0x80 || *p == ';' || g_ascii_isalpha(*p))
				g_string_append_c(text, *p);
			else
				g_string_append_unichar(text, STAND_INS + *p);
		}
		g_string_append_printf(text, "%s\n", count);
	}
	return text;
}

static void write_revealed(const char *svg, FILE *out)
{
	for (const char *p = svg; *p; p = g_utf8_next_char(p)) {
		gunichar c = g_utf8_get_char(p) - STAND_INS;

		if (c >= 0x80)
			fwrite(p, 1, g_utf8_next_char(p) - p, out);
		else if (strchr("<>&\"'", (int)c))
			fprintf(out, "&#%u;", c);
		else
			fputc((int)c, out);
	}
}

static char *repair(char *svg)
{
	for (size_t i = 0; svg && i < G_N_ELEMENTS(repairs); i++) {
		g_autoptr(GRegex) pattern =
			g_regex_new(repairs[i].pattern, G_REGEX_RAW, 0, NULL);
		g_autofree char *old = svg;

		svg = g_regex_replace(pattern, old, -1, 0,
				      repairs[i].replacement, 0, NULL);
	}
	return svg;
}

static char *run_renderer(const char *renderer, const char *title,
			  const char *input)
{
	const char *argv[] = {
		renderer, "--hash", "--title", title, input, NULL
	};
	g_auto(GStrv) env = g_get_environ();
	g_autoptr(GError) error = NULL;
	g_autofree char *svg = NULL;
	int status;

	/* Cut labels between characters, and draw the same picture each time. */
	env = g_environ_setenv(env, "PERL_UNICODE", "SD", true);
	env = g_environ_setenv(env, "PERL_HASH_SEED", "0", true);
	if (!g_spawn_sync(NULL, (char **)argv, env, G_SPAWN_DEFAULT, NULL, NULL,
			  &svg, NULL, &status, &error)) {
		warnx("%s; is Perl installed?", error->message);
		return NULL;
	}
	if (status || !g_utf8_validate(svg, -1, NULL) ||
	    !strstr(svg, "</svg>")) {
		warnx("%s drew no picture; name a working flamegraph.pl in STAP_DEFERRED_FLAMEGRAPH, or use --folded",
		      renderer);
		return NULL;
	}
	return repair(g_steal_pointer(&svg));
}

static char *render(const char *renderer, const char *title,
		    const GPtrArray *lines)
{
	g_autoptr(GString) text = disguise(lines);
	g_autoptr(GError) error = NULL;
	g_autofree char *input = NULL;
	int fd = g_file_open_tmp("stap-deferred-XXXXXX", &input, &error);
	char *svg = NULL;

	if (fd >= 0 &&
	    g_file_set_contents_full(input, text->str, (gssize)text->len,
				     G_FILE_SET_CONTENTS_NONE, 0600, &error))
		svg = run_renderer(renderer, title, input);
	else
		warnx("%s; set TMPDIR to a folder with room", error->message);
	if (fd >= 0) {
		close(fd);
		unlink(input);
	}
	return svg;
}

bool flamegraph_write(const struct profile *profile, const char *path)
{
	g_autoptr(GPtrArray) lines = folded_lines(profile);
	g_autofree char *caveat = profile_caveat(profile);
	g_autofree char *renderer = flamegraph_renderer();
	g_autofree char *svg =
		renderer ? render(renderer, caveat ?: "Flame Graph", lines) :
			   NULL;
	FILE *out = svg ? output_open(path) : NULL;

	if (!out)
		return false;
	write_revealed(svg, out);
	return output_close(out, path);
}
