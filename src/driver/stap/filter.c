// SPDX-License-Identifier: GPL-2.0-or-later
#include "filter.h"

#include "driver/host/complain.h"

#include <stdio.h>

struct filter {
	struct filter_rules rules;
	GString *partial; /* a line that has not ended yet */
	GQueue lines; /* of GString: one message, from its located line on */
	GHashTable *seen;
	bool dropping; /* the last message went, so its sequel goes too */
	bool dropped_any, warned;
	bool vetoed;
};

struct filter *filter_new(const struct filter_rules *rules)
{
	struct filter *filter = g_new0(struct filter, 1);

	filter->rules = *rules;
	filter->partial = g_string_new(NULL);
	filter->seen =
		g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	return filter;
}

void filter_free(struct filter *filter)
{
	filter_flush(filter);
	g_string_free(filter->partial, true);
	g_hash_table_unref(filter->seen);
	g_free(filter);
}

static bool matches(const char *pattern, const GString *line)
{
	return g_regex_match_simple(pattern, line->str, G_REGEX_RAW, 0);
}

static bool is_caret(const GString *line)
{
	return matches("^\\s+(\\e\\[[0-9;]*[mK])*\\^(\\e\\[[0-9;]*[mK])*$",
		       line);
}

/* In any locale, a warning's source line is indented by one space. */
static bool is_warning(const GString *source)
{
	return source && source->str[0] == ' ' && source->str[1] != ' ';
}

static void rename_in(void *from, void *to, void *line)
{
	g_string_replace(line, from, to, 0);
}

static void pass_on(const struct filter *filter, GString *line, bool shown)
{
	if (shown) {
		g_hash_table_foreach(filter->rules.renames, rename_in, line);
		g_string_append_c(line, '\n');
		fwrite(line->str, 1, line->len, stderr);
		if (!g_str_has_prefix(line->str, "Pass 5: "))
			g_string_append(filter->rules.transcript, line->str);
	}
	g_string_free(line, true);
}

/* The halves of a split probe can each earn the same message. */
static bool is_repeat(struct filter *filter, const GString *line)
{
	return !g_hash_table_add(filter->seen, g_strdup(line->str));
}

static void judge(struct filter *filter, GString *line, GString *source,
		  GString *caret)
{
	bool found = remap_message(filter->rules.remap, line, source, caret);
	bool ours = !found || strstr(line->str, GENERATED_PREFIX);

	/* "in expansion of macro" and its kin go with the message before. */
	if (line->str[0] == '\t')
		return;
	if (!source || line->str[0] == ' ')
		filter->dropping = false;
	else if (is_warning(source) && ours)
		filter->dropping = true;
	else
		filter->dropping = is_repeat(filter, line);
	filter->dropped_any |= filter->dropping;
	filter->warned |= !filter->dropping && is_warning(source);
	filter->vetoed |= filter->warned && filter->rules.fatal_warnings;
}

static void end_message(struct filter *filter, bool has_excerpt)
{
	GQueue *lines = &filter->lines;
	GString *line;

	if (!lines->length)
		return;
	judge(filter, g_queue_peek_head(lines),
	      has_excerpt ? g_queue_peek_nth(lines, lines->length - 2) : NULL,
	      has_excerpt ? g_queue_peek_tail(lines) : NULL);
	while ((line = g_queue_pop_head(lines)))
		pass_on(filter, line, !filter->dropping);
}

/* stap's count of similar warnings is noise if it showed none of the user's. */
static bool is_empty_tally(const struct filter *filter, const GString *line)
{
	return filter->dropped_any && !filter->warned &&
	       strstr(line->str, "Number of similar warning messages");
}

/* Tells whether a line with no place only rounds off the message before. */
static bool is_sequel(const GString *line)
{
	return !line->len || g_str_has_suffix(line->str, ": no match") ||
	       g_str_has_prefix(line->str, "Rerun with -v");
}

static void explain_failure(const struct filter *filter)
{
	const char *cause =
		filter->rules.explain(filter->rules.transcript->str);

	if (cause)
		complain("%s", cause);
}

static void take_plain_line(struct filter *filter, GString *line)
{
	bool hidden = (filter->dropping && is_sequel(line)) ||
		      is_empty_tally(filter, line);

	filter->dropping = hidden;
	if (g_str_has_prefix(line->str, "Pass 2: "))
		explain_failure(filter);
	if (filter->rules.advice &&
	    g_str_has_prefix(line->str, "Pass 2: analysis failed"))
		remark("%s", filter->rules.advice);
	if (filter->rules.hide_run && g_str_has_prefix(line->str, "Pass 5: "))
		hidden = true;
	if (strstr(line->str, "WARNING:"))
		filter->warned = true;
	pass_on(filter, line, !hidden);
}

/* Details, the source line and the caret are indented by spaces. */
static void take_line(struct filter *filter, GString *line)
{
	if (filter->lines.length && line->str[0] == ' ') {
		g_queue_push_tail(&filter->lines, line);
		if (filter->lines.length > 2 && is_caret(line))
			end_message(filter, true);
		return;
	}
	end_message(filter, false);
	if (filter->rules.remap &&
	    remap_concerns(filter->rules.remap, line->str))
		g_queue_push_tail(&filter->lines, line);
	else
		take_plain_line(filter, line);
}

void filter_feed(struct filter *filter, const char *bytes, size_t length)
{
	const char *end = bytes + length;
	const char *newline;

	while ((newline = memchr(bytes, '\n', (size_t)(end - bytes)))) {
		g_string_append_len(filter->partial, bytes, newline - bytes);
		take_line(filter, filter->partial);
		filter->partial = g_string_new(NULL);
		bytes = newline + 1;
	}
	g_string_append_len(filter->partial, bytes, end - bytes);
}

bool filter_vetoes(const struct filter *filter)
{
	return filter && filter->vetoed;
}

bool filter_waiting(const struct filter *filter)
{
	return filter->lines.length || filter->partial->len;
}

void filter_flush(struct filter *filter)
{
	end_message(filter, false);
	fwrite(filter->partial->str, 1, filter->partial->len, stderr);
	g_string_truncate(filter->partial, 0);
}
