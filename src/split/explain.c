// SPDX-License-Identifier: GPL-2.0-or-later
/* The text of --deferred-explain. */
#include "split/program.h"

#define HEADER_BYTES 4
#define MAX_QUOTE 200

struct explanation {
	struct unit *unit;
	GString *filter, *at_hit, *late;
};

/* A local that stands for a $variable still has that variable's token. */
static bool print_as_written(struct text *text, const struct node *node)
{
	if (node->kind == N_VARIABLE)
		put(text, node->token->text);
	return node->kind == N_VARIABLE;
}

/* Without the printer's outermost brackets. */
static const char *quote(struct unit *unit, const struct node *node)
{
	struct text *printed = text_new(unit);
	const char *text;
	size_t length;

	while (node->kind == N_GUARD)
		node = kid(node, 0);
	printed->hook = print_as_written;
	print_node(printed, node);
	text = printed->bytes;
	length = strlen(text);
	if (node->kind >= N_IN && node->kind <= N_CREMENT) {
		text++;
		length -= 2;
	}
	return g_strdelimit(unit_printf(unit, "%.*s%s",
					(int)MIN(length, MAX_QUOTE), text,
					length > MAX_QUOTE ? "..." : ""),
			    "\n\r\t", ' ');
}

static const char *size_of(struct unit *unit, const struct facts *facts)
{
	if (!facts->used)
		return "0 bytes";
	if (!facts->width)
		return facts->loop ? "variable size, each turn" :
				     "variable size";
	return unit_printf(unit, "%u byte%s%s", facts->width,
			   facts->width == 1 ? "" : "s",
			   facts->loop ? ", each turn" : "");
}

static bool explain_node(const struct node *node, void *data)
{
	const struct explanation *x = data;
	const struct facts *facts = node->facts;

	if (facts->rejects)
		g_string_append_printf(x->filter, "  filter: %s (%s rejects)\n",
				       quote(x->unit, node),
				       facts->rejects == 1 ? "true" : "false");
	if (facts->role == R_LATE && facts->used)
		g_string_append_printf(x->late, "  late: %s\n",
				       quote(x->unit, node));
	if (facts->site && (facts->used || node->kind != N_GUARD))
		g_string_append_printf(x->at_hit, "  at the hit: %s (%s)\n",
				       quote(x->unit, node),
				       size_of(x->unit, facts));
	return !facts->site || !is_clean(node);
}

static void explain_leaf(struct program *p, const struct route *leaf)
{
	g_autoptr(GString) filter = g_string_new(NULL);
	g_autoptr(GString) at_hit = g_string_new(NULL);
	g_autoptr(GString) late = g_string_new(NULL);
	const struct handler *h = leaf->handler;
	const struct token *token = h->probe->token;
	GString *out = p->translation->explain;
	const struct route *named = leaf;

	for (const struct route *route = leaf; route; route = route->parent)
		if (route->alias)
			named = route;
	g_string_append_printf(out, "probe %s at %s:%u:%u\n",
			       point_to_string(p->unit, &named->point),
			       token->source->name, token->line, token->column);
	if (named != leaf)
		g_string_append_printf(out, "  if it resolves to: %s\n",
				       point_to_string(p->unit, &leaf->point));
	for (int i = 0; i < SNAPSHOT_COUNT; i++)
		if (h->snapshots & (1U << i))
			g_string_append_printf(
				at_hit, "  at the hit: %s() (%u bytes)\n",
				snapshots[i].name, snapshots[i].width);
	walk(h->scope->body, explain_node,
	     &(struct explanation){ p->unit, filter, at_hit, late });
	g_string_append_printf(
		out, "%s%s%s  record: %u bytes%s\n", filter->str, at_hit->str,
		late->str,
		h->keeps ? HEADER_BYTES * (1 + h->has_tape) + h->size : 0,
		h->has_tape ? ", and the values of variable size" : "");
}

void explain_part(struct program *p, const struct part *part)
{
	const struct route *leaf;

	each(leaf, part->leaves)
		explain_leaf(p, leaf);
}
