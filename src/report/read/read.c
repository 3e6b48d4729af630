// SPDX-License-Identifier: GPL-2.0-or-later
#include "read.h"

#include <err.h>

#include "mentions.h"
#include "outliers.h"
#include "serial.h"
#include "stacks.h"
#include "stream.h"

static void send_missing(struct input *input, struct sink *sink)
{
	sink->take(sink, &(struct event){ .kind = EVENT_MISSING,
					  .missing = input_missing(input) });
}

/* False if there is no stream. */
static bool send_stream(struct input *input, struct sink *sink)
{
	struct stream *stream = input_stream(input);
	const struct event *event;

	while (stream && (event = stream_next(stream)) &&
	       sink->take(sink, event))
		;
	return stream;
}

static bool send_lines(struct input *input, struct sink *sink)
{
	bool wanted = true;

	while (wanted && input_next(input)) {
		struct event event = {
			.kind = EVENT_LINE,
			.line = text_line_new(input->line, input->length,
					      input->cut),
		};

		wanted = sink->take(sink, &event);
		text_line_free(event.line);
	}
	if (wanted)
		send_stream(input, sink);
	return true;
}

static bool send_outliers(struct input *input, struct sink *sink)
{
	bool found = read_outliers(input, sink);

	if (found)
		send_missing(input, sink);
	found |= send_stream(input, sink);
	if (!found && !input->failed)
		warnx("%s holds no outlier from wakeup-latency.stp, and no binary stream; lower that tool's -G threshold_us, or record with --deferred-format=binary",
		      input->name);
	return found;
}

static bool send_only_stream(struct input *input, struct sink *sink)
{
	while (input_next(input))
		;
	if (send_stream(input, sink)) {
		send_missing(input, sink);
		return true;
	}
	if (input->source->live && !input->source->offset)
		return true;
	warnx("%s is not a binary stream, which this report needs; record with --deferred-format=binary",
	      input->name);
	return false;
}

static bool send_all(struct input *input, enum reading reading,
		     enum counts counts, struct sink *sink)
{
	switch (reading) {
	case READ_LINES:
		return send_lines(input, sink);
	case READ_OUTLIERS:
		return send_outliers(input, sink);
	case READ_STREAM:
	case READ_SESSION:
		return send_only_stream(input, sink);
	case READ_SERIAL:
		return read_serial(input, sink);
	default:
		if (!read_stacks(input, counts, sink))
			return false;
		send_missing(input, sink);
		return true;
	}
}

bool read_events(const char *path, enum reading reading, enum counts counts,
		 struct sink *sink)
{
	struct input input;
	bool usable, sound;

	if (!input_open(&input, path,
			reading == READ_STACKS || reading == READ_SERIAL,
			reading == READ_SESSION)) {
		sink->finish(sink, false);
		return false;
	}
	usable = send_all(&input, reading, counts, sink);
	sound = input_close(&input);
	return sink->finish(sink, usable) && usable && sound;
}
