// SPDX-License-Identifier: GPL-2.0-or-later
#include "outliers.h"

#include <string.h>

#include "mentions.h"

/* The bounds on digits keep every sum of times within 63 bits. */
#define NUMBER "(\\d{1,9})"
#define MICROS "(\\d{1,12}\\.\\d)"
#define QUOTED "\"((?:[^\"\\\\]|\\\\.)*+)\""

enum line {
	HEADING,
	VERDICT,
	WAKER,
	SPAN,
	RAN,
	TITLE,
	FRAME,
	IGNORED,
	LINE_KINDS
};

static const char *const grammar[LINE_KINDS] = {
	[HEADING] =
		"^outlier " NUMBER ": " MICROS " us, " QUOTED " tid " NUMBER
		" prio " NUMBER ", CPU " NUMBER ", from (\\d{1,9}\\.\\d{9}) s$",
	[VERDICT] = "^  verdict: (.*)$",
	[WAKER] = "^  woken at " MICROS " us ((?:on CPU " NUMBER ")?.*)$",
	[SPAN] = "^ +(-?)" MICROS " +" MICROS " +(?:\\d+%)?  (\\w+)(?: " NUMBER
		 " " QUOTED ")?(?:, " NUMBER " times)?$",
	[RAN] = "^after outlier " NUMBER ": the task ran for " MICROS " us$",
	[TITLE] = "^  (\\w[^:]*):$",
	[FRAME] = "^    (0x.*)$",
	[IGNORED] = "^ +START us |^  largest share: |^  in the kernel's log ",
};

/* Appends the character of an escape that string_quoted() wrote. */
static const char *unescape(const char *p, GString *bytes)
{
	static const char letters[] = "abfnrtv", codes[] = "\a\b\f\n\r\t\v";
	size_t digits = *p == 'u' ? 4 : *p == 'U' ? 8 : 0;
	const char *letter = strchr(letters, *p);

	if (digits && strspn(p + 1, "0123456789abcdefABCDEF") >= digits) {
		g_autofree char *hex = g_strndup(p + 1, digits);
		gunichar c = g_ascii_strtoull(hex, NULL, 16);

		g_string_append_unichar(bytes,
					g_unichar_validate(c) ? c : 0xfffd);
		return p + 1 + digits;
	}
	if (strspn(p, "01234567") >= 3) {
		g_string_append_c(bytes,
				  (char)((p[0] - '0') << 6 | (p[1] - '0') << 3 |
					 (p[2] - '0')));
		return p + 3;
	}
	g_string_append_c(bytes, letter ? codes[letter - letters] : *p);
	return p + 1;
}

/* Writes each byte that is not UTF-8 as \xNN, so that names stay distinct. */
static char *as_text(const char *bytes, size_t length)
{
	const char *end = bytes + length, *bad;
	GString *text = g_string_new(NULL);

	while (!g_utf8_validate_len(bytes, end - bytes, &bad)) {
		g_string_append_len(text, bytes, bad - bytes);
		g_string_append_printf(text, "\\x%02x", (unsigned char)*bad);
		bytes = bad + 1;
	}
	g_string_append_len(text, bytes, end - bytes);
	return g_string_free(text, false);
}

static char *text_field(const GMatchInfo *match, int group)
{
	g_autofree char *field = g_match_info_fetch(match, group);
	g_autoptr(GString) bytes = g_string_new(NULL);

	for (const char *p = field ?: ""; *p;) {
		if (p[0] == '\\' && p[1])
			p = unescape(p + 1, bytes);
		else
			g_string_append_c(bytes, *p++);
	}
	return as_text(bytes->str, bytes->len);
}

/* The field's digits as one number, in units of its last decimal place. */
static int64_t number_field(const GMatchInfo *match, int group)
{
	g_autofree char *field = g_match_info_fetch(match, group);
	int64_t value = 0;

	for (const char *p = field ?: ""; *p; p++)
		if (*p != '.')
			value = value * 10 + (*p - '0');
	return value;
}

static int64_t micros_field(const GMatchInfo *match, int group)
{
	return number_field(match, group) * 100;
}

static void free_span(void *data)
{
	struct span *span = data;

	g_free(span->kind);
	g_free(span->name);
	g_free(span);
}

static void free_stack(void *data)
{
	struct titled_stack *stack = data;

	g_free(stack->title);
	g_ptr_array_unref(stack->lines);
	g_free(stack);
}

static void free_outlier(struct outlier *outlier)
{
	g_free(outlier->task);
	g_free(outlier->verdict);
	g_free(outlier->waker);
	g_ptr_array_unref(outlier->spans);
	g_ptr_array_unref(outlier->stacks);
	g_free(outlier);
}

static struct outlier *new_outlier(const GMatchInfo *match)
{
	struct outlier *outlier = g_new(struct outlier, 1);

	*outlier = (struct outlier){
		.serial = number_field(match, 1),
		.length = micros_field(match, 2),
		.task = text_field(match, 3),
		.tid = number_field(match, 4),
		.priority = number_field(match, 5),
		.cpu = number_field(match, 6),
		.start = number_field(match, 7),
		.spans = g_ptr_array_new_with_free_func(free_span),
		.stacks = g_ptr_array_new_with_free_func(free_stack),
	};
	return outlier;
}

/* A viewer drops slices that overlap, or that stick out of their parent. */
static bool add_span(struct outlier *outlier, const GMatchInfo *match)
{
	GPtrArray *spans = outlier->spans;
	const struct span *last =
		spans->len ? spans->pdata[spans->len - 1] : NULL;
	g_autofree char *sign = g_match_info_fetch(match, 1);
	int64_t start = (*sign ? -1 : 1) * micros_field(match, 2);
	int64_t length = micros_field(match, 3);
	struct span *span;

	if (start + length > (start < 0 ? 0 : outlier->length) ||
	    (last && start < last->start + last->length))
		return false;
	span = g_new(struct span, 1);
	*span = (struct span){
		.start = start,
		.length = length,
		.kind = text_field(match, 4),
		.number = number_field(match, 5),
		.name = text_field(match, 6),
		.times = number_field(match, 7),
	};
	g_ptr_array_add(spans, span);
	return true;
}

/* Returns false if the line has no place in the outlier. */
static bool add_line(struct outlier *outlier, enum line kind,
		     const GMatchInfo *match)
{
	GPtrArray *stacks = outlier->stacks;
	g_autofree char *frame = NULL;
	struct titled_stack *stack;

	switch (kind) {
	case VERDICT:
		g_free(outlier->verdict);
		outlier->verdict = text_field(match, 1);
		return true;
	case WAKER:
		outlier->woken_on = number_field(match, 3);
		outlier->woken_at = micros_field(match, 1);
		g_free(outlier->waker);
		outlier->waker = text_field(match, 2);
		return true;
	case SPAN:
		return add_span(outlier, match);
	case TITLE:
		stack = g_new(struct titled_stack, 1);
		stack->title = text_field(match, 1);
		stack->lines = g_ptr_array_new_with_free_func(
			(GDestroyNotify)text_line_free);
		g_ptr_array_add(stacks, stack);
		return true;
	case FRAME:
		if (!stacks->len)
			return false;
		stack = stacks->pdata[stacks->len - 1];
		frame = text_field(match, 1);
		g_ptr_array_add(stack->lines,
				text_line_new(frame, strlen(frame), false));
		return true;
	default:
		return kind == IGNORED;
	}
}

static void finish(struct outlier *outlier, const struct input *input,
		   struct sink *sink)
{
	if (!outlier)
		return;
	if (!outlier->complete)
		input_warn(input, "outlier %" G_GINT64_FORMAT " is cut off",
			   outlier->serial);
	sink->take(sink, &(struct event){ .kind = EVENT_OUTLIER,
					  .outlier = outlier });
	free_outlier(outlier);
}

bool read_outliers(struct input *input, struct sink *sink)
{
	GRegex *patterns[LINE_KINDS];
	struct outlier *outlier = NULL;
	bool found = false;

	for (size_t i = 0; i < LINE_KINDS; i++)
		patterns[i] = g_regex_new(grammar[i], G_REGEX_RAW, 0, NULL);

	while (input_next_output(input) && !input->cut) {
		g_autoptr(GMatchInfo) match = NULL;
		enum line kind =
			input_match(input, patterns, LINE_KINDS, &match);

		if (kind == HEADING) {
			finish(outlier, input, sink);
			outlier = new_outlier(match);
			found = true;
		} else if (kind == RAN) {
			struct event event = {
				.kind = EVENT_RUN,
				.run = { number_field(match, 1),
					 micros_field(match, 2) },
			};

			sink->take(sink, &event);
		} else if (!outlier) {
			if (g_str_has_prefix(input->line, "outlier "))
				input_warn(input, "skipped a damaged outlier");
		} else if (!input->length) {
			outlier->complete = true;
			finish(g_steal_pointer(&outlier), input, sink);
		} else if (!add_line(outlier, kind, match)) {
			input_warn(input, "skipped a damaged line");
		}
	}
	finish(outlier, input, sink);

	for (size_t i = 0; i < LINE_KINDS; i++)
		g_regex_unref(patterns[i]);
	return found;
}
