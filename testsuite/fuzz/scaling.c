// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Times the translator on scripts that grow tenfold in different ways, and
 * fails if the time grows much faster than the script.
 */
#include <math.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include "request.h"

#define SMALL 2000
#define GROWTH 10
#define WORST_RATIO 20.0
#define REPEATS 5
#define PROBE "probe kernel.function(\"f\").deferred"

/* In PIECE, each # stands for the piece's number and each ~ for the next. */
static const struct shape {
	const char *name, *head, *piece, *tail;
} shapes[] = {
	{ "probes", "", PROBE " { println(pid(), $a + #) }\n", "" },
	{ "statements", "global g\n" PROBE " { x = $a\n", "g += x * #\n", "}" },
	{ "locals", PROBE " { v0 = $a\n", "v~ = v# + 1; println(v~)\n", "}" },
	{ "branches", "global g\n" PROBE " { x = $a\n",
	  "if (g > #) { v# = x; g -= v# }\n", "}" },
	{ "functions", "",
	  "function f#(n) { return n + pid() }\n" PROBE
	  " { println(f#($a)) }\n",
	  "" },
	{ "globals", "", "global g#, g#_\n" PROBE " { g# += $a; g#_ = g# }\n",
	  "" },
	{ "aliases", "",
	  "probe a#.b = kernel.function(\"f\") { v = $a }\n"
	  "probe a#.b.deferred { println(v) }\n",
	  "" },
	{ "macros", "",
	  "@define m#(x) %( println(@x) %)\n" PROBE " { @m#($a) }\n", "" },
	{ "kept", "global p\n", PROBE " { println(kernel_long(p++)) }\n", "" },
	{ "one line", "", PROBE " { println($a) } ", "" },
};

static GString *build(const struct shape *shape, int pieces)
{
	GString *text = g_string_new(shape->head);

	for (int i = 0; i < pieces; i++) {
		for (const char *c = shape->piece; *c; c++) {
			if (*c == '#' || *c == '~')
				g_string_append_printf(text, "%d",
						       i + (*c == '~'));
			else
				g_string_append_c(text, *c);
		}
	}
	return g_string_append(text, shape->tail);
}

static bool rewrites(const struct script_text *script)
{
	const struct translate_request request = small_request(script);
	struct translation *translation = translate(&request, NULL);
	bool rewritten = translation->status == TRANSLATE_REWRITTEN;

	if (!rewritten)
		fprintf(stderr, "%.300s\n", translation->errors->str);
	translation_free(translation);
	return rewritten;
}

/*
 * The processor time of one translation, or NAN if it fails.  Each has a new
 * process, as a user's does: on a heap that an earlier one has faulted in, only
 * the large script would pay for its pages.
 */
static double milliseconds(const struct shape *shape, int pieces)
{
	g_autoptr(GString) text = build(shape, pieces);
	const struct script_text script = { shape->name, text->str, text->len };
	struct rusage usage;
	struct timeval taken;
	pid_t child = fork();
	int status;

	if (child == 0)
		_exit(!rewrites(&script));
	if (child < 0 || wait4(child, &status, 0, &usage) < 0 || status != 0)
		return NAN;
	timeradd(&usage.ru_utime, &usage.ru_stime, &taken);
	return 1e3 * (double)taken.tv_sec + 1e-3 * (double)taken.tv_usec;
}

/*
 * The sizes take turns, and their means are compared: the best of several runs
 * would favour the short one, which fits between the host's slow spells.
 */
static bool grows_in_step(const struct shape *shape)
{
	double small = 0, large = 0;
	bool good;

	for (int i = 0; i < REPEATS; i++) {
		small += milliseconds(shape, SMALL) / REPEATS;
		large += milliseconds(shape, SMALL * GROWTH) / REPEATS;
	}
	good = large / small <= WORST_RATIO;
	printf("%-12s %12.1f %12.1f %7.1f%s\n", shape->name, small, large,
	       large / small, good ? "" : "  FAIL");
	fflush(stdout);
	return good;
}

int main(void)
{
	int status = 0;

	printf("%-12s %7d (ms) %7d (ms)   ratio\n", "script of", SMALL,
	       SMALL * GROWTH);
	for (size_t i = 0; i < G_N_ELEMENTS(shapes); i++)
		status |= !grows_in_step(&shapes[i]);
	return status;
}
