// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Times the translator on scripts that grow tenfold in different ways, and
 * fails if the time grows much faster than the script.
 */
#include <stdio.h>
#include <time.h>

#include "request.h"

#define SMALL 2000
#define GROWTH 10
#define WORST_RATIO 20.0
#define REPEATS 3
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
	{ "warnings", "global p\n", PROBE " { println(kernel_long(p++)) }\n",
	  "" },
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

/* The least processor time of a few runs, or -1 if the script is refused. */
static double milliseconds(const struct shape *shape, int pieces)
{
	g_autoptr(GString) text = build(shape, pieces);
	const struct script_text script = { shape->name, text->str, text->len };
	const struct translate_request request = small_request(&script);
	double best = G_MAXDOUBLE;

	for (int i = 0; i < REPEATS && best > 0; i++) {
		clock_t start = clock();
		struct translation *translation = translate(&request);
		double taken = 1e3 * (double)(clock() - start) / CLOCKS_PER_SEC;

		best = MIN(best, taken);
		if (translation->status != TRANSLATE_REWRITTEN) {
			fprintf(stderr, "%.300s\n", translation->errors->str);
			best = -1;
		}
		translation_free(translation);
	}
	return best;
}

int main(void)
{
	int status = 0;

	printf("%-12s %7d (ms) %7d (ms)   ratio\n", "script of", SMALL,
	       SMALL * GROWTH);
	for (size_t i = 0; i < G_N_ELEMENTS(shapes); i++) {
		double small = milliseconds(&shapes[i], SMALL);
		double large = milliseconds(&shapes[i], SMALL * GROWTH);
		bool good =
			small > 0 && large > 0 && large / small <= WORST_RATIO;

		printf("%-12s %12.1f %12.1f %7.1f%s\n", shapes[i].name, small,
		       large, large / small, good ? "" : "  FAIL");
		fflush(stdout);
		status |= !good;
	}
	return status;
}
