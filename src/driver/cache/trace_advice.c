// SPDX-License-Identifier: GPL-2.0-or-later
#include "trace_advice.h"

#include "base/spelling.h"
#include "driver/host/complain.h"
#include "trace_headers.h"

#include <string.h>

static const char *less_system(const char *name)
{
	const char *colon = strchr(name, ':');

	return colon ? colon + 1 : name;
}

/* NULL if none is near. */
static const char *nearest(const GPtrArray *declared, const char *wanted)
{
	const char *name = less_system(wanted), *best = NULL;
	size_t least = strlen(name) / 4 + 2;

	for (guint i = 0; i < declared->len; i++) {
		const char *candidate = declared->pdata[i];
		size_t distance =
			spelling_distance(name, less_system(candidate));

		if (distance < least || g_str_equal(candidate, wanted)) {
			least = distance;
			best = candidate;
		}
	}
	return best;
}

static void suggest(const GPtrArray *declared, const struct mention *mention)
{
	const char *name = mention->name, *meant = nearest(declared, name);

	if (!meant)
		remark("%s: if this kernel has a tracepoint like \"%s\", stap-deferred -l 'kernel.trace(\"*\")' lists it",
		       mention->place, name);
	else if (!g_str_equal(name, meant) &&
		 !g_str_equal(name, less_system(meant)))
		remark("%s: for \"%s\", did you mean kernel.trace(\"%s\")?",
		       mention->place, name, meant);
}

void trace_advise(const struct kernel *kernel, const struct survey *survey,
		  const char *messages)
{
	g_autoptr(GHashTable) seen = NULL;
	g_autoptr(GPtrArray) declared = NULL;

	if (!survey_has(survey, M_TRACEPOINT) || !strstr(messages, "no match"))
		return;
	seen = g_hash_table_new(g_str_hash, g_str_equal);
	declared = trace_headers_declared(kernel);
	for (guint i = 0; i < survey->mentions->len; i++) {
		const struct mention *mention =
			&g_array_index(survey->mentions, struct mention, i);
		g_autofree char *quoted = NULL;

		if (mention->kind != M_TRACEPOINT ||
		    strpbrk(mention->name, "*?["))
			continue;
		/* stap quotes the line that it could not resolve. */
		quoted = g_strdup_printf("\"%s\"", mention->name);
		if (strstr(messages, quoted) &&
		    g_hash_table_add(seen, (char *)mention->name))
			suggest(declared, mention);
	}
}
