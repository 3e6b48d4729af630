// SPDX-License-Identifier: GPL-2.0-or-later
/* Warnings about reads, and the account that --defer-all gives. */
#include "split/program.h"

void warn_once(struct program *p, const struct token *token, const char *text)
{
	if (g_hash_table_add(p->said, unit_printf(p->unit, "%p %s",
						  (const void *)token, text)))
		report(p->translation->warnings, token, "warning", text);
}

static bool warn_of_late(const struct node *node, void *data)
{
	if (is_unasked_late(node))
		warn_once(
			data, node->facts->blame,
			"timing skew: this memory is read late, in the body, as its address is not known at the hit; it may have changed by then (write @late() to accept that)");
	return true;
}

static bool warn_of_hoisting(const struct node *node, void *data)
{
	struct program *p = data;
	const struct facts *facts = node->facts;

	if (facts->role != R_READ || !facts->hoisted)
		return true;
	warn_once(
		p, facts->blame,
		unit_printf(
			p->unit,
			"this read is hoisted past the guard at line %u, which only the body can test, so it is made at every hit; a fault is raised only if the body gets here",
			facts->hoisted->line));
	return false;
}

static void note_left_inline(struct program *p, const struct part *part)
{
	static const char *const kinds[] = {
		[O_UNSUPPORTED] = "unsupported",
		[O_MEANING] = "meaning",
		[O_FIXED] = "fixed",
	};
	const struct token *token = part->probe->token;
	GString *notes = p->translation->notes;

	g_string_append_printf(notes, "%s:%u:%u: note: left inline (%s): ",
			       token->source->name, token->line, token->column,
			       kinds[part->obstacle]);
	if (part->blame != token)
		g_string_append_printf(notes, "at line %u, ",
				       part->blame->line);
	g_string_append_printf(notes, "%s\n", part->reason);
}

void report_parts(struct program *p)
{
	bool defer_all = p->unit->request->defer_all;
	unsigned int deferred = 0;
	const struct route *leaf;
	const struct part *part;

	each(part, p->parts) {
		deferred += part->deferred;
		if (!part->deferred) {
			if (defer_all)
				note_left_inline(p, part);
			continue;
		}
		explain_part(p, part);
		each(leaf, part->leaves) {
			walk(leaf->handler->scope->body, warn_of_late, p);
			if (part->wish == W_REQUESTED)
				walk(leaf->handler->scope->body,
				     warn_of_hoisting, p);
		}
	}
	if (defer_all)
		g_string_append_printf(p->translation->notes,
				       "note: deferred %u of %u probes\n",
				       deferred, p->parts.count);
}
