// SPDX-License-Identifier: GPL-2.0-or-later
/* Adds the stacks up, and writes each form of the profile that was asked for. */
#include <err.h>

#include "flamegraph.h"
#include "folded.h"
#include "pprof.h"
#include "write.h"

struct writer {
	struct sink sink;
	const struct profile_outputs *outputs;
	struct profile *profile;
};

static bool take(struct sink *sink, const struct event *event)
{
	struct writer *writer = (struct writer *)sink;

	if (event->kind == EVENT_STACK)
		profile_add(writer->profile, event->stack,
			    !writer->outputs->no_headings);
	else if (event->kind == EVENT_MISSING)
		writer->profile->missing = event->missing;
	return true;
}

static bool write_all(const struct profile *profile,
		      const struct profile_outputs *outputs)
{
	if (profile->overflowed || !profile->total) {
		warnx("the counts add up to %s; if they are not counts, give --counts=none",
		      profile->overflowed ? "2^64 or more" : "0");
		return false;
	}
	if (profile->other_unit) {
		warnx("counts in %s and in %s cannot be added up; print them all in one unit",
		      profile->unit, profile->other_unit);
		return false;
	}
	if (outputs->folded)
		folded_write(profile, stdout);
	if (outputs->flamegraph &&
	    !flamegraph_write(profile, outputs->flamegraph))
		return false;
	return !outputs->pprof || pprof_write(profile, outputs->pprof);
}

static bool finish(struct sink *sink, bool usable)
{
	g_autofree struct writer *writer = (struct writer *)sink;
	bool done = !usable || write_all(writer->profile, writer->outputs);

	profile_free(writer->profile);
	return done;
}

struct sink *profile_writer(const struct profile_outputs *outputs)
{
	struct writer *writer = g_new(struct writer, 1);

	*writer = (struct writer){ { take, finish }, outputs, profile_new() };
	return &writer->sink;
}
