// SPDX-License-Identifier: GPL-2.0-or-later
#include "input.h"

#include <err.h>
#include <stdlib.h>
#include <string.h>

#include "packets.h"
#include "stream.h"

static ssize_t read_printed(void *cookie, char *buffer, size_t size)
{
	struct input *input = cookie;

	while (!input->printed || input->position == input->printed->len) {
		if (!stream_next(input->events))
			return 0;
		input->printed = stream_text(input->events);
		input->position = 0;
	}
	size = MIN(size, input->printed->len - input->position);
	memcpy(buffer, input->printed->str + input->position, size);
	input->position += size;
	return (ssize_t)size;
}

bool input_open(struct input *input, const char *path)
{
	bool standard = !strcmp(path, "-");

	*input = (struct input){
		.name = standard ? "<stdin>" : path,
		.file = standard ? stdin : fopen(path, "re"),
	};
	input->stream = input->file;
	if (input->file && is_stream(input->file)) {
		input->events = stream_new(input->file, input->name);
		input->stream = fopencookie(
			input, "r",
			(cookie_io_functions_t){ .read = read_printed });
	}
	if (!input->stream)
		warn("cannot open %s", path);
	return input->stream;
}

bool input_next(struct input *input)
{
	ssize_t length = getline(&input->line, &input->capacity, input->stream);

	if (length <= 0) {
		input->failed = !feof(input->stream);
		if (input->failed)
			warn("cannot read %s", input->name);
		return false;
	}
	input->number++;
	input->cut = input->line[length - 1] != '\n';
	if (input->cut)
		input_warn(input, "the file is cut off in mid-line");
	else
		length--;
	/* A log taken from a terminal or a serial line has CRLF. */
	if (length && input->line[length - 1] == '\r')
		length--;
	input->line[length] = '\0';
	input->length = length;
	return true;
}

size_t input_match(const struct input *input, GRegex *const *patterns,
		   size_t count, GMatchInfo **match)
{
	size_t i;

	for (i = 0; i < count; i++) {
		if (g_regex_match_full(patterns[i], input->line,
				       (gssize)input->length, 0, 0, match,
				       NULL))
			break;
		g_clear_pointer(match, g_match_info_free);
	}
	return i;
}

void input_warn(const struct input *input, const char *format, ...)
{
	g_autofree char *text = NULL;
	va_list args;

	va_start(args, format);
	text = g_strdup_vprintf(format, args);
	va_end(args);
	warnx("%s:%lu: warning: %s", input->name, input->number, text);
}

bool input_close(struct input *input)
{
	if (input->events)
		fclose(input->stream);
	if (input->file != stdin)
		fclose(input->file);
	free(input->line);
	return !input->events || stream_free(input->events);
}
