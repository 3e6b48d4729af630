// SPDX-License-Identifier: GPL-2.0-or-later
#include "divide.h"

#include "items.h"

#define ROOTS "#pragma deferred_roots "

/* A body of up to so many tokens stays in the header too, where GCC may inline it. */
#define SMALL 150

/* All that is declared under one name. */
struct symbol {
	GPtrArray *items;
	const struct item *definition;
	bool is_static, is_inline, always_inline, noinline;
	bool reached, is_root, address_taken;
};

struct division {
	GArray *items;
	GHashTable *symbols; /* by struct ctoken */
	GQueue waiting; /* of the items whose words are yet to be followed */
};

static guint token_hash(const void *key)
{
	const struct ctoken *token = key;
	guint hash = 0;

	for (size_t i = 0; i < token->length; i++)
		hash = hash * 33 + (guint)token->text[i];
	return hash;
}

static gboolean token_equal(const void *a, const void *b)
{
	const struct ctoken *left = a, *right = b;

	return left->length == right->length &&
	       !memcmp(left->text, right->text, left->length);
}

static void symbol_free(void *data)
{
	struct symbol *symbol = data;

	g_ptr_array_unref(symbol->items);
	g_free(symbol);
}

static struct ctoken *name_of(const struct item *item, guint index)
{
	return &g_array_index(item->names, struct ctoken, index);
}

static bool is_named(const struct item *item)
{
	return item->kind != ITEM_OTHER && item->kind != ITEM_ASSEMBLY &&
	       item->names->len;
}

static bool is_definition(const struct item *item)
{
	return item->kind == ITEM_FUNCTION || item->kind == ITEM_VARIABLE;
}

/* The variables of one declaration go together. */
static void enter(struct division *d, struct item *item)
{
	struct symbol *symbol =
		g_hash_table_lookup(d->symbols, name_of(item, 0));

	if (!symbol) {
		symbol = g_new0(struct symbol, 1);
		symbol->items = g_ptr_array_new();
	}
	for (guint i = 0; i < item->names->len; i++)
		g_hash_table_insert(d->symbols, name_of(item, i), symbol);
	g_ptr_array_add(symbol->items, item);
	if (is_definition(item))
		symbol->definition = item;
	symbol->is_static |= item->static_word.length > 0;
	symbol->is_inline |= item->inline_word.length > 0;
	symbol->always_inline |= item->always_inline;
	symbol->noinline |= item->noinline;
}

static struct symbol *symbol_of(const struct division *d,
				const struct item *item)
{
	return is_named(item) ?
		       g_hash_table_lookup(d->symbols, name_of(item, 0)) :
		       NULL;
}

static void reach(struct division *d, struct symbol *symbol)
{
	if (symbol->reached)
		return;
	symbol->reached = true;
	for (guint i = 0; i < symbol->items->len; i++)
		g_queue_push_tail(&d->waiting, symbol->items->pdata[i]);
}

/* A local of the same name only makes the library larger; a member does not. */
static void follow(struct division *d, const struct item *item)
{
	struct ctoken before = { "", 0 }, token, next;

	for (token = item_token_at(item->start); token.text < item->end;
	     before = token, token = next) {
		struct symbol *symbol = NULL;

		next = item_token_at(token.text + token.length);
		if (ctoken_is_word(token) && !ctoken_is(before, ".") &&
		    !ctoken_is(before, "->") && !ctoken_is(before, "struct"))
			symbol = g_hash_table_lookup(d->symbols, &token);
		else if (*token.text == '"' && item->kind == ITEM_ASSEMBLY)
			symbol = g_hash_table_lookup(
				d->symbols,
				&(struct ctoken){ token.text + 1,
						  token.length - 2 });
		if (!symbol)
			continue;
		symbol->address_taken |= *next.text != '(';
		reach(d, symbol);
	}
}

/* What the compiler emits whether or not it is used. */
static bool is_emitted(const struct item *item, const struct symbol *symbol)
{
	if (item->kind == ITEM_ASSEMBLY)
		return true;
	return symbol && is_definition(item) &&
	       (item->is_kept || (!symbol->is_static && !item->is_extern));
}

static void reach_roots(struct division *d, const char *text)
{
	for (guint i = 0; i < d->items->len; i++) {
		struct item *item = &g_array_index(d->items, struct item, i);
		struct symbol *symbol = symbol_of(d, item);

		if (symbol && is_emitted(item, symbol))
			reach(d, symbol);
		else if (item->kind == ITEM_ASSEMBLY)
			g_queue_push_tail(&d->waiting, item);
	}
	while ((text = strstr(text, ROOTS))) {
		struct ctoken name = ctoken_at(text + strlen(ROOTS));

		for (text = strchrnul(text, '\n'); name.text < text;
		     name = ctoken_after(name)) {
			struct symbol *symbol =
				g_hash_table_lookup(d->symbols, &name);

			if (!symbol)
				continue;
			symbol->is_root = true;
			reach(d, symbol);
		}
	}
}

/* Whether a static name is the library's alone, and must be linked to. */
static bool is_shared(const struct symbol *symbol)
{
	const struct item *item = symbol ? symbol->definition : NULL;

	if (!item || !symbol->reached || !symbol->is_static)
		return false;
	if (item->kind == ITEM_VARIABLE)
		return !item->is_const && !item->is_kept;
	if (symbol->is_inline)
		return item->has_state && !symbol->always_inline;
	return symbol->is_root || symbol->address_taken || symbol->noinline ||
	       item->is_kept || item->has_state || item->size > SMALL;
}

static bool is_includers(const struct symbol *symbol)
{
	return symbol && symbol->reached && symbol->is_static &&
	       !symbol->definition && !symbol->is_inline;
}

/* Leaves out all but the lines that say where the text is from. */
static void put_lines_only(GString *out, const char *at, const char *end)
{
	while ((at = memchr(at, '\n', (size_t)(end - at)))) {
		const char *next =
			at[1] == '#' ? strchrnul(at + 1, '\n') : at + 1;

		g_string_append_len(out, at, next - at);
		at = next;
	}
}

/* Appends the item without its body or its values. */
static void put_declaration(GString *out, const struct item *item)
{
	const char *at = item->start;

	for (guint i = 0; i < item->cuts->len; i += 2) {
		const char *from = g_array_index(item->cuts, const char *, i);

		g_string_append_len(out, at, from - at);
		at = g_array_index(item->cuts, const char *, i + 1);
		put_lines_only(out, from, at);
	}
	g_string_append_len(out, at, item->end - at);
	if (item->kind == ITEM_FUNCTION)
		g_string_append_c(out, ';');
}

static void put_whole(GString *out, const struct item *item)
{
	g_string_append_len(out, item->start, item->end - item->start);
}

/* Appends it with "static" and "inline" blanked. */
static void put_linked(GString *out, const struct item *item, bool declare)
{
	size_t base = out->len;

	(declare ? put_declaration : put_whole)(out, item);
	for (int i = 0; i < 2; i++) {
		struct ctoken word = i ? item->inline_word : item->static_word;

		if (word.length)
			memset(out->str + base + (word.text - item->start), ' ',
			       word.length);
	}
	if (item->kind == ITEM_UNSIZED ||
	    (declare && item->kind == ITEM_VARIABLE))
		g_string_insert(
			out,
			(gssize)base +
				(item_token_at(item->start).text - item->start),
			"extern ");
}

static void put_in_header(GString *out, const struct item *item,
			  const struct symbol *symbol)
{
	if (is_emitted(item, symbol) && (!symbol || symbol->is_static) &&
	    !is_shared(symbol)) {
		put_lines_only(out, item->start, item->end);
	} else if (is_emitted(item, symbol) || is_shared(symbol) ||
		   (is_includers(symbol) && item->kind == ITEM_UNSIZED)) {
		put_linked(out, item, true);
	} else {
		put_whole(out, item);
	}
	/* Its definition says static too, so only the assembler can undo that. */
	if (is_includers(symbol) && item->kind == ITEM_PROTOTYPE &&
	    item == symbol->items->pdata[0]) {
		int length = (int)name_of(item, 0)->length;
		const char *name = name_of(item, 0)->text;

		g_string_append_printf(
			out,
			" static __typeof__(%.*s) %.*s __attribute__((used)); __asm__(\".globl %.*s\");",
			length, name, length, name, length, name);
	}
}

void divide_c(const char *text, GString *library, GString *header)
{
	g_autoptr(GArray) items = items_read(text);
	g_autoptr(GHashTable) symbols =
		g_hash_table_new(token_hash, token_equal);
	g_autoptr(GHashTable) owned =
		g_hash_table_new_full(NULL, NULL, symbol_free, NULL);
	struct division d = { items, symbols, G_QUEUE_INIT };

	for (guint i = 0; i < items->len; i++) {
		struct item *item = &g_array_index(items, struct item, i);

		if (!is_named(item))
			continue;
		enter(&d, item);
		if (symbol_of(&d, item)->items->len == 1)
			g_hash_table_add(owned, symbol_of(&d, item));
	}
	reach_roots(&d, text);
	while (d.waiting.length)
		follow(&d, g_queue_pop_head(&d.waiting));
	for (guint i = 0; i < items->len; i++) {
		const struct item *item = &g_array_index(items, struct item, i);
		const struct symbol *symbol = symbol_of(&d, item);

		if (is_shared(symbol) || is_includers(symbol))
			put_linked(library, item, false);
		else if (symbol && item->kind == ITEM_FUNCTION &&
			 !symbol->reached)
			put_declaration(library, item);
		else
			put_whole(library, item);
		put_in_header(header, item, symbol);
	}
}
