// SPDX-License-Identifier: GPL-2.0-or-later
#include "backtrace.h"

#include <err.h>
#include <string.h>

#include "seam.h"

/* Far beyond MAXBACKTRACE.  It bounds memory where no seam can be found. */
#define MAX_DEPTH 2048

#define NUMBER "(?<count>-?\\d++(?:[.,]\\d++)*+)"

enum line {
	COUNT,
	COUNT_IN_TEXT,
	ADDRESSES,
	NO_STACK,
	SOURCE,
	LINE_KINDS
};

static const char *const grammar[LINE_KINDS] = {
	[COUNT] = "(?i)^(?:(?:count|samples|hits|\\])\\s*[:=]?\\s*)?" NUMBER
		  "\\s*(?:[mun]s|(?:sample|hit|time)s?(?: (?<text>.*))?)?:?$",
	[COUNT_IN_TEXT] = "^(?<text>.*)(?<![\\w.,/-])" NUMBER "(?![\\w/])",
	/* backtrace() and ubacktrace(), perhaps cut short */
	[ADDRESSES] =
		"^(?:(?<text>.*:) ?)?(?<list>0x[0-9a-f]{1,16}(?: 0x[0-9a-f]{1,16})++)(?: 0x?)?$",
	[NO_STACK] = "^<no (?:user|kernel) backtrace .*>$",
	/* what the text report adds under a frame */
	[SOURCE] = " at \\S+:\\d+$",
};

struct reader {
	struct input *input;
	GRegex *patterns[LINE_KINDS];
	backtrace_fn *take;
	void *data;
	enum counts counts; /* COUNTS_AUTO only until the first stack */
	bool placed;	    /* the user said where the counts are */
	bool failed;

	/* The stack in hand.  Once closed, it waits only for a count. */
	struct backtrace stack;
	bool counted, closed, returning;
	bool kernel_done; /* only frames of user space may follow */
	size_t bytes;	  /* its length as sprint_backtrace() would return it */
	size_t kernel_bytes; /* of those, up to the last frame in the kernel */

	/* What has been read for the next stack. */
	char *heading;
	uint64_t count;
	unsigned long count_line; /* 0 if there is no count */

	unsigned long stacks, uncounted, shortened, endless, strays, stray_line;
};

static void pass_on(struct reader *reader)
{
	struct backtrace *stack = &reader->stack;

	if (stack->frames->len) {
		reader->take(stack, reader->data);
		reader->stacks++;
		reader->uncounted += !reader->counted;
	}
	g_clear_pointer(&stack->heading, g_free);
	g_ptr_array_set_size(stack->frames, 0);
	reader->closed = false;
	reader->returning = false;
	reader->kernel_done = false;
	reader->bytes = reader->kernel_bytes = 0;
}

static bool is_open(const struct reader *reader)
{
	return reader->stack.frames->len && !reader->closed;
}

static void begin_stack(struct reader *reader)
{
	pass_on(reader);
	reader->counted = reader->count_line;
	reader->count_line = 0;
	reader->stack.count = reader->counted ? reader->count : 1;
	reader->stack.heading = g_steal_pointer(&reader->heading);
	if (reader->counts == COUNTS_AUTO)
		reader->counts = reader->counted ? COUNTS_BEFORE : COUNTS_AFTER;
}

static void drop_count(struct reader *reader)
{
	if (reader->count_line && !reader->strays++)
		reader->stray_line = reader->count_line;
	reader->count_line = 0;
}

static void take_count(struct reader *reader, const GMatchInfo *match)
{
	g_autofree char *digits = g_match_info_fetch_named(match, "count");
	guint64 count;

	if (!g_ascii_string_to_unsigned(digits, 10, 0, G_MAXINT64, &count,
					NULL)) {
		warnx("%s:%lu: %s cannot be a count; print a whole number from 0 to 2^63-1, or give --counts=none",
		      reader->input->name, reader->input->number, digits);
		reader->failed = true;
		return;
	}
	if (reader->counts == COUNTS_AFTER && reader->stack.frames->len) {
		reader->stack.count = count;
		reader->counted = true;
		pass_on(reader);
		return;
	}
	pass_on(reader);
	drop_count(reader);
	reader->count = count;
	reader->count_line = reader->input->number;
	if (reader->counts == COUNTS_AFTER) {
		drop_count(reader);
		g_clear_pointer(&reader->heading, g_free);
	}
}

static void take_heading(struct reader *reader, const char *text)
{
	size_t length = strlen(text);

	while (length && strchr(" \t:=,", text[length - 1]))
		length--;
	pass_on(reader);
	g_free(reader->heading);
	reader->heading = length ? g_strndup(text, length) : NULL;
}

static bool matches(struct reader *reader, enum line kind, const char *text,
		    GMatchInfo **match)
{
	if (match)
		g_clear_pointer(match, g_match_info_free);
	return g_regex_match(reader->patterns[kind], text, 0, match);
}

/* Where the user has said that a count stands, any number will do. */
static bool is_count(struct reader *reader, const char *text,
		     GMatchInfo **match)
{
	if (reader->counts == COUNTS_NONE ||
	    (reader->placed && reader->counts == COUNTS_AFTER &&
	     !reader->stack.frames->len))
		return false;
	return matches(reader, COUNT, text, match) ||
	       (reader->placed && matches(reader, COUNT_IN_TEXT, text, match));
}

static void take_text(struct reader *reader, const char *text)
{
	g_autoptr(GMatchInfo) match = NULL;

	if (is_count(reader, text, &match)) {
		g_autofree char *rest = g_match_info_fetch_named(match, "text");

		take_count(reader, match);
		if (reader->counts != COUNTS_AFTER && rest && *rest)
			take_heading(reader, rest);
	} else {
		/* Only a heading may stand between a count and its stack. */
		if (reader->heading &&
		    reader->count_line + 1 < reader->input->number)
			drop_count(reader);
		take_heading(reader, text);
	}
}

static void take_frame(struct reader *reader, struct frame *frame)
{
	GPtrArray *frames = reader->stack.frames;
	enum seam seam = SEAM_NEW;

	if (reader->kernel_done && frame->space == SPACE_KERNEL)
		reader->closed = true;
	if (!frame->address && !frame->symbol)
		seam = SEAM_NOISE;
	else if (is_open(reader) && frames->len == MAX_DEPTH)
		reader->endless++;
	else if (is_open(reader))
		seam = seam_between(frames, reader->returning, frame);

	if (seam == SEAM_NOISE) {
		frame_free(frame);
		return;
	}
	if (seam == SEAM_NEW)
		begin_stack(reader);
	else if (seam == SEAM_REPLACES)
		g_ptr_array_remove_index(frames, frames->len - 1);
	g_ptr_array_add(frames, frame);
}

/* A string holds all that there is of a kernel stack, or of a user stack. */
static void end_string(struct reader *reader)
{
	const GPtrArray *frames = reader->stack.frames;
	const struct frame *last =
		frames->len ? frames->pdata[frames->len - 1] : NULL;

	reader->kernel_done = true;
	reader->closed |= !last || last->space != SPACE_KERNEL;
	reader->bytes = reader->kernel_bytes = 0;
}

static void take_addresses(struct reader *reader, const GMatchInfo *match)
{
	g_autofree char *text = g_match_info_fetch_named(match, "text");
	g_autofree char *list = g_match_info_fetch_named(match, "list");
	GPtrArray *frames = reader->stack.frames;
	char *rest = list;
	struct frame *frame = frame_at(g_ascii_strtoull(rest, &rest, 16));
	enum space space = frame->space;

	if (*text)
		take_text(reader, text);
	/* A list is whole, but one of user space may follow the kernel's. */
	if (is_open(reader) &&
	    (space == SPACE_KERNEL ||
	     ((struct frame *)frames->pdata[0])->space != SPACE_KERNEL))
		reader->closed = true;
	take_frame(reader, frame);
	while (*rest) {
		frame = frame_at(g_ascii_strtoull(rest, &rest, 16));
		if (frame->space == space)
			take_frame(reader, frame);
		else
			frame_free(frame);
	}
	end_string(reader);
}

/* A kernel thread has no user stack, and a user's sample no kernel stack. */
static void take_no_stack(struct reader *reader, const char *line)
{
	struct frame *frame;

	if (g_str_has_prefix(line, "<no kernel")) {
		pass_on(reader);
		return;
	}
	if (!is_open(reader) ||
	    ((struct frame *)reader->stack.frames->pdata[0])->space ==
		    SPACE_USER) {
		begin_stack(reader);
		frame = frame_at(0);
		frame->symbol = g_strdup("[no user stack]");
		g_ptr_array_add(reader->stack.frames, frame);
	}
	reader->closed = true;
}

/* MAXSTRINGLEN is 512, or in practice some greater power of two. */
static bool is_full(size_t bytes)
{
	return bytes + 1 >= 512 && !(bytes & (bytes + 1));
}

/* Whether a string from sprint_backtrace() or its like ran out on this line. */
static bool fills_string(const struct reader *reader, size_t length)
{
	size_t user_bytes = reader->bytes - reader->kernel_bytes;

	return is_open(reader) && reader->bytes &&
	       (is_full(reader->bytes + length) ||
		is_full(user_bytes + length));
}

static void take_frame_line(struct reader *reader, char *line, size_t start,
			    struct frame *frame)
{
	bool returning = g_str_has_prefix(line, "Returning from:");

	line[start] = '\0';
	if (returning)
		reader->closed = true;
	else if (*g_strchomp(line) && !g_str_has_prefix(line, "Returning to"))
		take_text(reader, line);
	take_frame(reader, frame);
	reader->returning |= returning;
}

static void take_line(struct reader *reader, char *line)
{
	size_t length = strlen(line), start;
	bool indented = g_ascii_isspace(*line);
	g_autoptr(GMatchInfo) match = NULL;
	struct frame *frame = frame_parse(g_strstrip(line), &start);

	if (!indented && !g_ascii_isdigit(*line) && *line &&
	    (!frame || !frame->module) && fills_string(reader, length)) {
		frame_free(frame);
		reader->shortened++;
		end_string(reader);
	} else if (frame) {
		/* Only sprint_backtrace() has a module and no size. */
		bool in_string = !frame->size && frame->module;
		bool in_kernel = frame->space == SPACE_KERNEL;

		take_frame_line(reader, line, start, frame);
		if (in_string || reader->bytes)
			reader->bytes += length - start + 1;
		if (in_kernel)
			reader->kernel_bytes = reader->bytes;
	} else if (!*line) {
		reader->closed = true;
		g_clear_pointer(&reader->heading, g_free);
	} else if (matches(reader, ADDRESSES, line, &match)) {
		take_addresses(reader, match);
	} else if (matches(reader, NO_STACK, line, NULL)) {
		take_no_stack(reader, line);
	} else if (line[strspn(line, "-=")] == '\0') {
		/* A rule ends a stack, but "-" and "--" only part its halves. */
		reader->closed |= strlen(line) > 2;
	} else if (!g_str_has_prefix(line, "WARNING: ") &&
		   !(indented && is_open(reader) &&
		     matches(reader, SOURCE, line, NULL))) {
		take_text(reader, line);
	}
}

/* Returns the line without a byte order mark, or NULL if it is not text. */
static char *text_of(const struct input *input)
{
	char *line = input->line;
	const char *problem = NULL;

	if (input->number == 1 && (g_str_has_prefix(line, "\xff\xfe") ||
				   g_str_has_prefix(line, "\xfe\xff")))
		problem =
			"is in UTF-16; convert it with iconv -f UTF-16 -t UTF-8";
	else if (input->number == 1 && strlen(line) != input->length)
		problem =
			"is not plain text; unpack it, or convert it to UTF-8";
	else if (input->number == 1 && input->cut && strchr(line, '\r'))
		problem =
			"ends its lines with CR alone; convert it with tr '\\r' '\\n'";
	if (problem) {
		warnx("%s %s", input->name, problem);
		return NULL;
	}
	/* Files that were joined have one each. */
	return g_str_has_prefix(line, "\xef\xbb\xbf") ? line + 3 : line;
}

static void summarise(struct reader *reader)
{
	const char *name = reader->input->name;

	if (!reader->stacks) {
		warnx("%s holds no backtrace; expected what print_backtrace(), print_ubacktrace() or print_syms() prints",
		      name);
		reader->failed = true;
		return;
	}
	if (reader->strays)
		warnx("%s:%lu: warning: counts with no stack, left out: %lu; --counts says where a stack's count is",
		      name, reader->stray_line, reader->strays);
	if (reader->uncounted &&
	    (reader->placed || reader->uncounted < reader->stacks))
		warnx("warning: stacks with no count, taken once each: %lu of %lu; print a count for each, and no blank line inside a stack",
		      reader->uncounted, reader->stacks);
	if (reader->shortened)
		warnx("warning: stacks cut short by the length of a string: %lu; run the script with -DMAXSTRINGLEN=4096",
		      reader->shortened);
	if (reader->endless)
		warnx("warning: stacks split after %d frames: %lu; print a blank line after each stack",
		      MAX_DEPTH, reader->endless);
}

bool read_backtraces(struct input *input, enum counts counts,
		     backtrace_fn *take, void *data)
{
	struct reader reader = {
		.input = input,
		.take = take,
		.data = data,
		.counts = counts,
		.placed = counts == COUNTS_BEFORE || counts == COUNTS_AFTER,
		.stack.frames = g_ptr_array_new_with_free_func(
			(GDestroyNotify)frame_free),
	};

	for (size_t i = 0; i < LINE_KINDS; i++)
		reader.patterns[i] = g_regex_new(
			grammar[i], G_REGEX_RAW | G_REGEX_OPTIMIZE, 0, NULL);

	while (!reader.failed && input_next(input)) {
		char *line = text_of(input);

		if (line)
			take_line(&reader, line);
		else
			reader.failed = true;
	}
	pass_on(&reader);
	drop_count(&reader);
	if (!reader.failed && !input->failed)
		summarise(&reader);

	for (size_t i = 0; i < LINE_KINDS; i++)
		g_regex_unref(reader.patterns[i]);
	g_ptr_array_unref(reader.stack.frames);
	g_free(reader.heading);
	return !reader.failed && !input->failed;
}
