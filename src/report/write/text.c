// SPDX-License-Identifier: GPL-2.0-or-later
#include <string.h>

#include "write.h"

struct writer {
	struct sink sink;
	GString *text;
};

static void print_source(const struct mention *mention, int indent,
			 bool labelled)
{
	if (labelled && mention->source->len) {
		printf("%*s%s:\n", indent, "", mention->text);
		indent += 4;
	}
	for (size_t i = 0; i < mention->source->len; i++)
		printf("%*s%s%s\n", indent, "", i ? "inlined in " : "",
		       (const char *)mention->source->pdata[i]);
}

static void print_line(const struct text_line *line)
{
	const struct mention *mentions = (struct mention *)line->mentions->data;
	int indent = (int)MIN(strspn(line->text, " "), 40) + 4;
	size_t resolved = 0;

	fwrite(line->text, 1, line->length, stdout);
	putchar('\n');
	for (size_t i = 0; i < line->mentions->len; i++)
		resolved += mentions[i].source->len > 0;
	for (size_t i = 0; i < line->mentions->len; i++)
		print_source(&mentions[i], indent, resolved > 1);
}

static bool take(struct sink *sink, const struct event *event)
{
	GString *text = ((struct writer *)sink)->text;

	if (event->kind == EVENT_LINE)
		print_line(event->line);
	event_text(event, text);
	fwrite_unlocked(text->str, 1, text->len, stdout);
	if (event->ends_packet)
		fflush(stdout);
	return !ferror_unlocked(stdout);
}

static bool finish(struct sink *sink, bool usable G_GNUC_UNUSED)
{
	g_string_free(((struct writer *)sink)->text, true);
	g_free(sink);
	return true;
}

struct sink *text_writer(void)
{
	struct writer *writer = g_new(struct writer, 1);

	*writer = (struct writer){ { take, finish }, g_string_new(NULL) };
	return &writer->sink;
}
