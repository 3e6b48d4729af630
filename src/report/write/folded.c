// SPDX-License-Identifier: GPL-2.0-or-later
#include "folded.h"

#include <inttypes.h>
#include <string.h>

/* The format has no way to quote a semicolon. */
static char *joined_names(const struct sample *sample)
{
	GString *text = g_string_new(NULL);
	const char *name;

	for (size_t i = 0; (name = sample_name(sample, i)); i++) {
		size_t start = text->len + !!i;

		g_string_append_printf(text, "%s%s", i ? ";" : "", name);
		g_strdelimit(text->str + start, ";", ':');
	}
	return g_string_free(text, false);
}

static int by_text(const void *left, const void *right)
{
	return strcmp(*(char *const *)left, *(char *const *)right);
}

/* Samples that differ only in their files make one line. */
void folded_write(const struct profile *profile, FILE *out)
{
	g_autoptr(GHashTable) counts =
		g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
	g_autoptr(GPtrArray) lines = g_ptr_array_new_with_free_func(g_free);
	GHashTableIter next;
	void *names, *sum;

	for (size_t i = 0; i < profile->samples->len; i++) {
		const struct sample *sample = profile->samples->pdata[i];
		char *key = joined_names(sample);
		const uint64_t *earlier = g_hash_table_lookup(counts, key);
		uint64_t count = sample->count + (earlier ? *earlier : 0);

		g_hash_table_insert(counts, key,
				    g_memdup2(&count, sizeof(count)));
	}
	g_hash_table_iter_init(&next, counts);
	while (g_hash_table_iter_next(&next, &names, &sum)) {
		g_ptr_array_add(lines,
				g_strdup_printf("%s %" PRIu64, (char *)names,
						*(uint64_t *)sum));
		g_hash_table_iter_remove(&next);
	}
	g_ptr_array_sort(lines, by_text);
	for (size_t i = 0; i < lines->len; i++)
		fprintf(out, "%s\n", (char *)lines->pdata[i]);
}
