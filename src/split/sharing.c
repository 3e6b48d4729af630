// SPDX-License-Identifier: GPL-2.0-or-later
/* What changes when a body runs later than the inline probes beside it. */
#include "split/program.h"

/* Who, on one side, uses each global: tables from declaration to part. */
struct side {
	GHashTable *reads, *writes;
	const struct part *prints;
};

static void add_uses(GHashTable *table, const struct list *globals,
		     const struct part *part)
{
	struct declaration *global;

	each(global, *globals)
		if (!g_hash_table_contains(table, global))
			g_hash_table_insert(table, global, (void *)part);
}

static bool prints(const struct part *part)
{
	const struct declaration *function;

	/*
	 * exit() counts as output elsewhere, but leaves no line to be
	 * overtaken.
	 */
	each(function, part->usage.calls)
		if (same(function->name, "log"))
			return true;
	return part->usage.prints || (part->usage.effects & E_PRINTS_HIT);
}

static void add_part(struct side *side, const struct part *part)
{
	add_uses(side->reads, &part->usage.reads, part);
	add_uses(side->writes, &part->usage.writes, part);
	if (!part->deferred)
		add_uses(side->reads, &part->conditions.reads, part);
	if (!side->prints && prints(part))
		side->prints = part;
}

/*
 * stap runs a tapset's probes only if the script uses something from that file.
 */
static GHashTable *files_in_use(struct program *p)
{
	GHashTable *files = unit_pointer_table(p->unit);
	const struct declaration *declaration;
	const struct part *part;

	each(part, p->parts) {
		each(declaration, part->usage.reads)
			g_hash_table_add(files, (void *)declaration->file);
	}
	return files;
}

static void find_sides(struct program *p, struct side *queue,
		       struct side *at_hit)
{
	GHashTable *files = files_in_use(p);
	const struct part *part;

	*queue = (struct side){ unit_pointer_table(p->unit),
				unit_pointer_table(p->unit), NULL };
	*at_hit = (struct side){ unit_pointer_table(p->unit),
				 unit_pointer_table(p->unit), NULL };
	each(part, p->parts) {
		if (part->deferred || part->queued)
			add_part(queue, part);
		else if (runs_inline(part))
			add_part(at_hit, part);
	}
	each(part, p->tapset_parts)
		if (runs_inline(part) &&
		    g_hash_table_contains(files, part->probe->file))
			add_part(at_hit, part);
}

static const char *place_of(struct program *p, const struct part *part)
{
	const struct token *token = part->probe->token;

	return unit_printf(p->unit, "%s:%u", token->source->name, token->line);
}

static const char *shared_with(struct program *p, const struct list *globals,
			       GHashTable *others)
{
	const struct declaration *global;

	each(global, *globals) {
		const struct part *other = g_hash_table_lookup(others, global);

		if (other)
			return unit_printf(
				p->unit,
				"this probe shares the changing global '%s' with the inline probe at %s, which runs ahead of the queue; defer both",
				global->name, place_of(p, other));
	}
	return NULL;
}

/* Fills in up to three ways in which deferring part changes the script. */
static void find_changes(struct program *p, const struct part *part,
			 const struct side *queue, const struct side *at_hit,
			 const char *changes[3])
{
	const struct declaration *global;

	changes[0] = shared_with(p, &part->usage.reads, at_hit->writes);
	if (!changes[0])
		changes[0] = shared_with(p, &part->usage.writes, at_hit->reads);
	each(global, part->conditions.reads)
		if (g_hash_table_contains(queue->writes, global))
			changes[1] = unit_printf(
				p->unit,
				"this probe's condition is tested at the hit, but a body changes '%s', which then acts only after the backlog; test it inside the handler",
				global->name);
	if (at_hit->prints && prints(part))
		changes[2] = unit_printf(
			p->unit,
			"lines from the inline probe at %s can overtake this probe's; defer both",
			place_of(p, at_hit->prints));
}

/* Returns whether it put a probe back inline, which may affect the others. */
static bool check_once(struct program *p, bool may_withdraw)
{
	struct side queue, at_hit;
	bool withdrew = false;
	struct part *part;

	find_sides(p, &queue, &at_hit);
	each(part, p->parts) {
		const char *changes[3] = { NULL };

		if (part->deferred)
			find_changes(p, part, &queue, &at_hit, changes);
		for (size_t i = 0; i < G_N_ELEMENTS(changes) && part->deferred;
		     i++) {
			if (changes[i] && !may_withdraw) {
				warn_once(p, part->probe->token, changes[i]);
			} else if (changes[i] && part->wish == W_IF_POSSIBLE) {
				leave_inline(part, O_MEANING,
					     part->probe->token, changes[i]);
				add_part(&at_hit, part);
				withdrew = true;
			}
		}
	}
	return withdrew;
}

void check_sharing(struct program *p)
{
	while (p->unit->request->defer_all && check_once(p, true))
		;
	check_once(p, false);
}
