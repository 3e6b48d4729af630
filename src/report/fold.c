// SPDX-License-Identifier: GPL-2.0-or-later
#include "fold.h"

#include <err.h>
#include <inttypes.h>
#include <string.h>

#include "demangle.h"

struct folder {
	const struct fold_options *options;
	GHashTable *counts; /* of guint64, by folded stack */
	GHashTable *names;  /* by symbol, or by file and offset */
	guint64 total;
	bool overflowed;
	unsigned long bare;
};

/* The format has no way to quote a semicolon, or a byte that is not text. */
static void append_printable(GString *out, const char *text)
{
	while (*text) {
		gunichar c = g_utf8_get_char_validated(text, -1);

		if (g_unichar_validate(c) && g_unichar_isprint(c) &&
		    g_unichar_type(c) != G_UNICODE_PRIVATE_USE) {
			g_string_append_unichar(out, c == ';' ? ':' : c);
			text = g_utf8_next_char(text);
		} else if (*text++ == '\t') {
			g_string_append_c(out, ' ');
		} else {
			g_string_append_printf(out, "\\x%02x",
					       (unsigned char)text[-1]);
		}
	}
}

static char *name_of(struct folder *folder, const struct frame *frame)
{
	const struct fold_options *options = folder->options;
	const char *symbol = frame->symbol;
	g_autofree char *file = NULL;

	if (!symbol && frame->space == SPACE_USER)
		symbol = programs_symbol(options->programs, frame,
					 options->exact);
	if (symbol)
		return demangle(symbol);
	file = g_path_get_basename(frame->module);
	return g_strdup_printf("[%s]", file);
}

static const char *known_name(struct folder *folder, const struct frame *frame)
{
	g_autofree char *place =
		frame->symbol ? NULL :
				g_strdup_printf("%s+0x%" PRIx64 "/0x%" PRIx64,
						frame->module, frame->offset,
						frame->size);
	const char *key = frame->symbol ?: place;
	char *known = g_hash_table_lookup(folder->names, key);

	if (!known) {
		g_autofree char *name = name_of(folder, frame);
		GString *text = g_string_new(NULL);

		append_printable(text, name);
		known = g_string_free(text, false);
		g_hash_table_insert(folder->names, g_strdup(key), known);
	}
	return known;
}

static void append_frame(struct folder *folder, const struct frame *frame,
			 GString *out)
{
	const struct kallsyms *kallsyms = folder->options->kallsyms;
	const struct kallsym *entry = NULL;

	if (!frame->symbol && frame->space == SPACE_KERNEL) {
		if (kallsyms)
			entry = kallsyms_find(kallsyms, frame->address);
		else
			folder->bare++;
	}
	if (entry)
		append_printable(out, entry->name);
	else if (frame->symbol || frame->module)
		g_string_append(out, known_name(folder, frame));
	else
		g_string_append(out, "[unknown]");
}

static void add_backtrace(const struct backtrace *backtrace, void *data)
{
	g_autoptr(GString) stack = g_string_new(NULL);
	struct folder *folder = data;
	guint64 *count;

	if (!backtrace->count)
		return;
	if (backtrace->heading && folder->options->headings)
		append_printable(stack, backtrace->heading);
	for (size_t i = backtrace->frames->len; i--;) {
		if (stack->len)
			g_string_append_c(stack, ';');
		append_frame(folder, backtrace->frames->pdata[i], stack);
	}

	count = g_hash_table_lookup(folder->counts, stack->str);
	if (!count) {
		count = g_new0(guint64, 1);
		g_hash_table_insert(folder->counts, g_strdup(stack->str),
				    count);
	}
	*count += backtrace->count;
	if (!g_uint64_checked_add(&folder->total, folder->total,
				  backtrace->count))
		folder->overflowed = true;
}

static int by_text(const void *left, const void *right)
{
	return strcmp(*(char *const *)left, *(char *const *)right);
}

static GPtrArray *take_lines(GHashTable *counts)
{
	GPtrArray *lines = g_ptr_array_new_with_free_func(g_free);
	GHashTableIter next;
	void *stack, *count;

	g_hash_table_iter_init(&next, counts);
	while (g_hash_table_iter_next(&next, &stack, &count)) {
		g_ptr_array_add(lines, g_strdup_printf("%s %" G_GUINT64_FORMAT,
						       (char *)stack,
						       *(guint64 *)count));
		g_hash_table_iter_remove(&next);
	}
	g_ptr_array_sort(lines, by_text);
	return lines;
}

GPtrArray *fold(struct input *input, const struct fold_options *options)
{
	g_autoptr(GHashTable) counts =
		g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
	g_autoptr(GHashTable) names =
		g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
	struct folder folder = {
		.options = options,
		.counts = counts,
		.names = names,
	};

	if (!read_backtraces(input, options->counts, add_backtrace, &folder))
		return NULL;
	if (folder.overflowed || !folder.total) {
		warnx("%s: the counts add up to %s; if they are not counts, give --counts=none",
		      input->name, folder.overflowed ? "2^64 or more" : "0");
		return NULL;
	}
	if (folder.bare)
		warnx("warning: addresses without a symbol: %lu; give the traced boot's /proc/kallsyms with --kallsyms",
		      folder.bare);
	return take_lines(counts);
}
