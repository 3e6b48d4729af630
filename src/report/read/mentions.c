// SPDX-License-Identifier: GPL-2.0-or-later
#include "mentions.h"

#include <string.h>

#include "frames.h"

#define ADDRESS "\\b0x(?<address>ffff[0-9a-f]{12})\\b"
#define SYMBOL                                                               \
	"(?<![\\w.])(?<symbol>[A-Za-z_][\\w.@]*+)\\+0x(?<offset>[0-9a-f]++)" \
	"(?:/0x(?<size>[0-9a-f]++))?(?: \\[(?<module>[^\\]\\s]++)\\])?"

static void clear_mention(void *data)
{
	struct mention *mention = data;

	g_free(mention->text);
	frame_free(mention->frame);
}

/* Its name and its path may have spaces, so it must be the line's only mention. */
static bool add_user_frame(struct text_line *line)
{
	size_t start;
	struct mention mention = { .frame = frame_parse(line->text, &start) };

	if (!mention.frame || mention.frame->space != SPACE_USER ||
	    !mention.frame->module || memmem(line->text, start, "0x", 2)) {
		frame_free(mention.frame);
		return false;
	}
	mention.text = g_strdup(line->text + start);
	g_array_append_val(line->mentions, mention);
	return true;
}

static void add_others(struct text_line *line)
{
	static GRegex *pattern;
	g_autoptr(GMatchInfo) match = NULL;

	if (!pattern)
		pattern = g_regex_new("(?|" ADDRESS "(?: : " SYMBOL
				      ")?|(?<address>)" SYMBOL ")",
				      G_REGEX_RAW | G_REGEX_OPTIMIZE, 0, NULL);
	g_regex_match_full(pattern, line->text, (gssize)line->length, 0, 0,
			   &match, NULL);
	for (; g_match_info_matches(match); g_match_info_next(match, NULL)) {
		struct mention mention = {
			.text = g_match_info_fetch(match, 0),
			.frame = frame_of_match(match),
		};

		g_array_append_val(line->mentions, mention);
	}
}

struct text_line *text_line_new(const char *text, size_t length, bool cut)
{
	struct text_line *line = g_new(struct text_line, 1);

	line->text = g_memdup2(text, length + 1);
	line->length = length;
	line->mentions = g_array_new(false, false, sizeof(struct mention));
	g_array_set_clear_func(line->mentions, clear_mention);
	if (!cut && !add_user_frame(line))
		add_others(line);
	return line;
}

void text_line_free(struct text_line *line)
{
	g_free(line->text);
	g_array_unref(line->mentions);
	g_free(line);
}
