// SPDX-License-Identifier: GPL-2.0-or-later
#include "base/unit.h"

#include <stdalign.h>
#include <stdarg.h>
#include <stdlib.h>
#include <sys/mman.h>

#define BLOCK_SIZE (2 << 20) /* a huge page */
#define MAX_QUOTED_LINE 200

struct unit *unit_new(const struct translate_request *request)
{
	struct unit *unit = g_new0(struct unit, 1);
	size_t args = 0;

	while (request->args && request->args[args])
		args++;
	unit->request = request;
	unit->blocks = g_ptr_array_new_with_free_func(g_free);
	unit->tables = g_ptr_array_new_with_free_func(
		(GDestroyNotify)g_hash_table_unref);
	unit->args_used = unit_alloc(unit, args + 1);
	unit->library_macros = unit_name_table(unit);
	return unit;
}

void unit_free(struct unit *unit)
{
	g_ptr_array_unref(unit->tables);
	g_ptr_array_unref(unit->blocks);
	g_free(unit);
}

/* The stock tapsets take up to 80 MB, which is slow to fault in page by page. */
static void add_block(struct unit *unit)
{
	unit->free_space = aligned_alloc(BLOCK_SIZE, BLOCK_SIZE);
	if (!unit->free_space)
		g_error("out of memory");
	madvise(unit->free_space, BLOCK_SIZE, MADV_HUGEPAGE);
	unit->free_bytes = BLOCK_SIZE;
	g_ptr_array_add(unit->blocks, unit->free_space);
}

void *unit_alloc(struct unit *unit, size_t size)
{
	void *memory;

	size = (size + alignof(void *)) & ~(alignof(void *) - 1);
	if (size > BLOCK_SIZE / 8) {
		memory = g_malloc0(size);
		g_ptr_array_add(unit->blocks, memory);
		return memory;
	}
	if (size > unit->free_bytes)
		add_block(unit);
	memory = unit->free_space;
	unit->free_space += size;
	unit->free_bytes -= size;
	return memset(memory, 0, size);
}

char *unit_copy(struct unit *unit, const char *text, size_t length)
{
	char *copy = unit_alloc(unit, length + 1);

	return length ? memcpy(copy, text, length) : copy;
}

char *unit_vprintf(struct unit *unit, const char *format, va_list args)
{
	char *text = g_strdup_vprintf(format, args);

	g_ptr_array_add(unit->blocks, text);
	return text;
}

char *unit_printf(struct unit *unit, const char *format, ...)
{
	va_list args;
	char *text;

	va_start(args, format);
	text = unit_vprintf(unit, format, args);
	va_end(args);
	return text;
}

static GHashTable *unit_table(struct unit *unit, GHashFunc hash,
			      GEqualFunc equal)
{
	GHashTable *table = g_hash_table_new(hash, equal);

	g_ptr_array_add(unit->tables, table);
	return table;
}

GHashTable *unit_name_table(struct unit *unit)
{
	return unit_table(unit, g_str_hash, g_str_equal);
}

GHashTable *unit_pointer_table(struct unit *unit)
{
	return unit_table(unit, NULL, NULL);
}

void list_add(struct unit *unit, struct list *list, void *item)
{
	if (list->count >= list->capacity) {
		void **old = list->items;

		list->capacity = 2 * list->count + 2;
		list->items = unit_alloc(unit, list->capacity * sizeof(item));
		if (old)
			memcpy(list->items, old, list->count * sizeof(item));
	}
	list->items[list->count++] = item;
}

void list_append(struct unit *unit, struct list *list, const struct list *more)
{
	void *item;

	each(item, *more)
		list_add(unit, list, item);
}

void fail(struct unit *unit, const struct token *token, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	unit->failure = unit_vprintf(unit, format, args);
	va_end(args);
	unit->failed_at = token;
	longjmp(*unit->on_failure, 1);
}

bool attempt(struct unit *unit, void (*step)(void *data), void *data)
{
	jmp_buf *outer = unit->on_failure;
	jmp_buf here;

	unit->on_failure = &here;
	if (setjmp(here)) {
		unit->on_failure = outer;
		return false;
	}
	step(data);
	unit->on_failure = outer;
	return true;
}

char *token_place(struct unit *unit, const struct token *token)
{
	return unit_printf(unit, "%s:%u:%u", token->source->name, token->line,
			   token->column);
}

void token_position(const struct token *token, struct source_position *position)
{
	const struct source *source = token->source;
	const char *start = source->text + token->offset - (token->column - 1);
	size_t rest = source->length - (size_t)(start - source->text);
	const char *end = memchr(start, '\n', rest);

	position->file = source->name;
	position->line = token->line;
	position->column = token->column;
	position->line_text = start;
	position->line_length = end ? (size_t)(end - start) : rest;
	if (position->line_length && start[position->line_length - 1] == '\r')
		position->line_length--;
	position->token = source->text + token->offset;
	position->token_length = token->length;
}

void report(GString *out, const struct token *token, const char *severity,
	    const char *text)
{
	struct source_position at;
	size_t skip = 0;

	token_position(token, &at);
	g_string_append_printf(out, "%s:%u:%u: %s: %s\n", at.file, at.line,
			       at.column, severity, text);
	if (at.column > MAX_QUOTED_LINE)
		skip = MIN(at.column - MAX_QUOTED_LINE / 2, at.line_length);
	g_string_append(out, "  ");
	g_string_append_len(
		out, at.line_text + skip,
		(gssize)MIN(at.line_length - skip, MAX_QUOTED_LINE));
	g_string_append(out, "\n  ");
	for (size_t i = skip; i + 1 < at.column; i++) {
		/* Keep the tabs, and give a UTF-8 character one space. */
		if (at.line_text[i] == '\t')
			g_string_append_c(out, '\t');
		else if ((at.line_text[i] & 0xc0) != 0x80)
			g_string_append_c(out, ' ');
	}
	g_string_append(out, "^\n");
}

bool is_one_of(const char *word, const char *words)
{
	size_t length = strlen(word);

	if (!length)
		return false;
	for (const char *at = words; (at = strstr(at, word)); at++)
		if ((at == words || at[-1] == ' ') &&
		    (at[length] == ' ' || !at[length]))
			return true;
	return false;
}
