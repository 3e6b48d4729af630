// SPDX-License-Identifier: GPL-2.0-or-later
#include "profile.h"

#include <inttypes.h>
#include <string.h>

static char *printable(const char *text)
{
	GString *out = g_string_new(NULL);

	while (*text) {
		gunichar c = g_utf8_get_char_validated(text, -1);

		if (g_unichar_validate(c) && g_unichar_isprint(c)) {
			g_string_append_unichar(out, c);
			text = g_utf8_next_char(text);
		} else if (*text++ == '\t') {
			g_string_append_c(out, ' ');
		} else {
			g_string_append_printf(out, "\\x%02x",
					       (unsigned char)text[-1]);
		}
	}
	return g_string_free(out, false);
}

static void function_free(void *data)
{
	struct function *function = data;

	g_free(function->name);
	g_free(function->file);
	g_free(function);
}

static const struct function *function_of(struct profile *profile,
					  const char *name, const char *file)
{
	/* Neither holds a newline. */
	g_autofree char *key = g_strconcat(name, "\n", file, NULL);
	struct function *function =
		g_hash_table_lookup(profile->functions, key);

	if (function)
		return function;
	function = g_new(struct function, 1);
	*function = (struct function){ printable(name), printable(file ?: "") };
	g_hash_table_insert(profile->functions, g_steal_pointer(&key),
			    function);
	return function;
}

static guint hash_sample(const void *data)
{
	const struct sample *sample = data;
	guint hash = g_direct_hash(sample->heading);

	for (size_t i = 0; i < sample->depth; i++)
		hash = hash * 31 + g_direct_hash(sample->frames[i]);
	return hash;
}

static gboolean same_frames(const void *left, const void *right)
{
	const struct sample *a = left, *b = right;

	return a->heading == b->heading && a->depth == b->depth &&
	       !memcmp(a->frames, b->frames, a->depth * sizeof(*a->frames));
}

struct profile *profile_new(void)
{
	struct profile *profile = g_new0(struct profile, 1);

	profile->samples = g_ptr_array_new_with_free_func(g_free);
	profile->by_frames = g_hash_table_new(hash_sample, same_frames);
	profile->functions = g_hash_table_new_full(g_str_hash, g_str_equal,
						   g_free, function_free);
	return profile;
}

void profile_add(struct profile *profile, const struct stack *stack,
		 bool with_heading)
{
	size_t depth = stack->frames->len;
	g_autofree struct sample *sample =
		g_malloc0(sizeof(*sample) + depth * sizeof(*sample->frames));
	struct sample *known;

	if (!stack->count)
		return;
	profile->unit = profile->unit ?: stack->unit;
	if (stack->unit && stack->unit != profile->unit)
		profile->other_unit = stack->unit;
	if (stack->heading && with_heading)
		sample->heading = function_of(profile, stack->heading, NULL);
	sample->depth = depth;
	for (size_t i = 0; i < depth; i++) {
		const struct frame *frame = stack->frames->pdata[depth - 1 - i];

		sample->frames[i] =
			function_of(profile, frame->name, frame->module);
	}
	known = g_hash_table_lookup(profile->by_frames, sample);
	if (!known) {
		known = g_steal_pointer(&sample);
		g_hash_table_add(profile->by_frames, known);
		g_ptr_array_add(profile->samples, known);
	}
	known->count += stack->count;
	if (!g_uint64_checked_add(&profile->total, profile->total,
				  stack->count))
		profile->overflowed = true;
}

void profile_free(struct profile *profile)
{
	g_hash_table_unref(profile->by_frames);
	g_ptr_array_unref(profile->samples);
	g_hash_table_unref(profile->functions);
	g_free(profile);
}

const char *sample_name(const struct sample *sample, size_t level)
{
	if (sample->heading && !level--)
		return sample->heading->name;
	return level < sample->depth ? sample->frames[level]->name : NULL;
}

char *profile_caveat(const struct profile *profile)
{
	uint64_t hits = profile->missing.hits;

	if (hits)
		return g_strdup_printf(
			"%" PRIu64 " %s missing from this profile%s", hits,
			hits == 1 ? "hit was lost, and is" :
				    "hits were lost, and are",
			profile->missing.output ? "; more may be" : "");
	return profile->missing.output ?
		       g_strdup(
			       "The recording is not whole, so stacks may be missing") :
		       NULL;
}
