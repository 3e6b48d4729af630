// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The picture is whole without its script, as a page that embeds it shows it.
 * Names go into it only as text and attributes, never as code.
 */
#include "flamegraph.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "output.h"

/* In pixels. */
#define MARGIN 10
#define WIDTH 1180
#define TOP 64
#define BOTTOM 32
#define ROW 16
#define PADDING 3
#define LETTER 7.25 /* of a monospaced font at 12 */
#define NARROWEST 0.1

static const char script[] =
#include "flamegraph.js.h"
	;

static const char style[] =
	"text { font: 12px monospace; fill: #000 }\n"
	"#title { font: 17px sans-serif; text-anchor: middle }\n"
	"#caveat { font: bold 14px sans-serif; text-anchor: middle; fill: #b00000 }\n"
	"#search, #unzoom { fill: #0645ad; text-decoration: underline }\n"
	"#search, #matched { text-anchor: end }\n"
	"#search, #unzoom, #chart { cursor: pointer }\n"
	"#chart rect { stroke: #fff; stroke-width: 0.25 }\n"
	"#chart g:hover rect { stroke: #000; stroke-width: 1 }\n"
	".lit rect { fill: #e680ff }\n"
	".caller { opacity: 0.5 }\n"
	".gone { display: none }\n";

struct box {
	const char *name;
	uint64_t from, count; /* from is the count of all to its left */
	size_t level;
	bool is_heading;
};

struct graph {
	const struct profile *profile;
	GArray *boxes; /* each before those that stand on it */
	size_t levels;
	FILE *out;
};

static int by_names(const void *left, const void *right)
{
	const struct sample *a = *(void *const *)left,
			    *b = *(void *const *)right;
	int order = 0;

	for (size_t i = 0; !order && (sample_name(a, i) || sample_name(b, i));
	     i++)
		order = g_strcmp0(sample_name(a, i), sample_name(b, i));
	return order;
}

static double pixels(const struct graph *graph, uint64_t count)
{
	return (double)count / (double)graph->profile->total * WIDTH;
}

/* The samples are those that go through the box, in the order of their names. */
static void add_box(struct graph *graph, struct box box,
		    struct sample *const *samples, size_t count)
{
	struct box above = { .from = box.from, .level = box.level + 1 };

	g_array_append_val(graph->boxes, box);
	graph->levels = MAX(graph->levels, above.level);
	for (size_t first = 0, end = 0; first < count; first = end) {
		above.name = sample_name(samples[first], box.level);
		above.is_heading = !box.level && samples[first]->heading;
		above.count = 0;
		while (end < count &&
		       !g_strcmp0(sample_name(samples[end], box.level),
				  above.name))
			above.count += samples[end++]->count;
		if (above.name && pixels(graph, above.count) >= NARROWEST)
			add_box(graph, above, samples + first, end - first);
		above.from += above.count;
	}
}

static void put_text(const char *text, size_t length, FILE *out)
{
	g_autofree char *escaped = g_markup_escape_text(text, (gssize)length);

	fputs(escaped, out);
}

/* The alphabets of East Asia, and all after them, may be two letters wide. */
static void put_label(const char *name, double width, FILE *out)
{
	int room = (int)((width - 2 * PADDING) / LETTER), used = 0;
	size_t kept = 0;

	for (const char *at = name; *at; at = g_utf8_next_char(at)) {
		used += g_utf8_get_char(at) < 0x1100 ? 1 : 2;
		if (used < room)
			kept = g_utf8_next_char(at) - name;
	}
	if (used <= room) {
		put_text(name, strlen(name), out);
	} else if (room >= 3) {
		put_text(name, kept, out);
		fputs("\u2026", out);
	}
}

/* A function has one warm colour wherever it stands.  What has no name is grey. */
static unsigned int colour_of(const struct box *box)
{
	unsigned int hash = g_str_hash(box->name) * 0x9e3779b1;

	if (!box->level || box->is_heading)
		return 0xa9c8e8;
	if (box->name[0] == '[')
		return 0xc8c8c8;
	return 0xf07838 + ((hash >> 28) << 16) + ((hash >> 16) % 104 << 8) +
	       (hash >> 8) % 48;
}

static void put_box(const struct graph *graph, const struct box *box)
{
	g_autofree char *name = g_markup_escape_text(box->name, -1);
	const char *unit = graph->profile->unit;
	double x = MARGIN + pixels(graph, box->from);
	double width = pixels(graph, box->count);
	size_t y = TOP + (graph->levels - 1 - box->level) * ROW;

	fprintf(graph->out,
		"<g data-name='%s' data-from='%" PRIu64 "' data-count='%" PRIu64
		"' data-level='%zu'>",
		name, box->from, box->count, box->level);
	fprintf(graph->out, "<title>%s (%" PRIu64 " %s, %.2f%%)</title>", name,
		box->count,
		unit			?:
			box->count == 1 ? "sample" :
					  "samples",
		100 * width / WIDTH);
	fprintf(graph->out,
		"<rect x='%.2f' y='%zu' width='%.2f' height='%d' fill='#%06x'/><text x='%.2f' y='%zu'>",
		x, y, width, ROW - 1, colour_of(box), x + PADDING, y + ROW - 5);
	put_label(box->name, width, graph->out);
	fputs("</text></g>\n", graph->out);
}

static void put_note(const char *id, bool shown, int x, size_t y,
		     const char *text, FILE *out)
{
	fprintf(out, "<text id='%s' class='%s' x='%d' y='%zu'>%s</text>\n", id,
		shown ? "" : "gone", x, y, text);
}

static void put_graph(const struct graph *graph)
{
	g_autofree char *caveat = profile_caveat(graph->profile);
	size_t height = TOP + graph->levels * ROW + BOTTOM;
	int right = MARGIN + WIDTH, middle = MARGIN + WIDTH / 2;
	FILE *out = graph->out;

	fprintf(out,
		"<?xml version='1.0' encoding='UTF-8'?>\n"
		"<svg xmlns='http://www.w3.org/2000/svg' width='%d' height='%zu' viewBox='0 0 %d %zu'>\n"
		"<style>\n%s</style>\n<rect width='100%%' height='100%%' fill='#fff'/>\n",
		right + MARGIN, height, right + MARGIN, height, style);
	put_note("title", true, middle, 24, "Flame graph", out);
	put_note("caveat", true, middle, 48, caveat ?: "", out);
	put_note("unzoom", false, MARGIN, 24, "Reset zoom", out);
	put_note("search", false, right, 24, "Search", out);
	put_note("matched", true, right, 48, "", out);
	put_note("details", true, MARGIN, height - 12, "", out);
	fprintf(out,
		"<g id='chart' data-left='%d' data-width='%d' data-letter='%g' data-padding='%d'>\n",
		MARGIN, WIDTH, LETTER, PADDING);
	for (size_t i = 0; i < graph->boxes->len; i++)
		put_box(graph, &g_array_index(graph->boxes, struct box, i));
	fprintf(out, "</g>\n<script><![CDATA[\n%s]]></script>\n</svg>\n",
		script);
}

bool flamegraph_write(const struct profile *profile, const char *path)
{
	size_t count = profile->samples->len;
	g_autofree struct sample **samples =
		g_memdup2(profile->samples->pdata, count * sizeof(*samples));
	g_autoptr(GArray) boxes = g_array_new(false, false, sizeof(struct box));
	struct graph graph = { profile, boxes, 0, output_open(path) };

	if (!graph.out)
		return false;
	qsort(samples, count, sizeof(*samples), by_names);
	add_box(&graph, (struct box){ .name = "all", .count = profile->total },
		samples, count);
	put_graph(&graph);
	return output_close(graph.out, path);
}
