// SPDX-License-Identifier: GPL-2.0-or-later
/* What changes when a body runs later than the probes and halves beside it. */
#include "plan/planning.h"

/* Each keeps an order of its own, and is known by a function that writes to it. */
static const char *const channels[] = { "log", "warn", "system" };
#define CHANNELS G_N_ELEMENTS(channels)

/* Who, on one side, uses each global: tables from declaration to part. */
struct side {
	GHashTable *reads, *writes;
	const struct part *uses[CHANNELS], *outputs;
};

struct sharing {
	struct unit *unit;
	struct side queue, at_hit;
	bool has_inline;
	struct list
		requests; /* the procfs parts, which are on neither side yet */
	/* The first of the user's that would go on after a late exit(). */
	const struct part *inline_probe;
	const struct op *action, *unchecked_read, *shared_write;
};

static bool is_at_hit(const struct declaration *global)
{
	return global->global && global->global->at_hit;
}

static void add_uses(GHashTable *table, const struct list *globals,
		     const struct part *part)
{
	struct declaration *global;

	each(global, *globals)
		if (!is_at_hit(global) && !g_hash_table_contains(table, global))
			g_hash_table_insert(table, global, (void *)part);
}

static bool uses_channel(const struct part *part, size_t channel)
{
	const struct declaration *function;

	each(function, part->usage.calls)
		if (same(function->name, channels[channel]))
			return true;
	return !channel &&
	       (part->usage.prints || (part->usage.effects & E_PRINTS_HIT));
}

static bool outputs(const struct part *part)
{
	return part->usage.effects & (E_OUTPUT | E_PRINTS_HIT | E_STAMPED);
}

static void add_output(struct side *side, const struct part *part)
{
	for (size_t i = 0; i < CHANNELS; i++)
		if (!side->uses[i] && uses_channel(part, i))
			side->uses[i] = part;
	if (!side->outputs && outputs(part))
		side->outputs = part;
}

static void add_part(struct side *side, const struct part *part)
{
	add_uses(side->reads, &part->usage.reads, part);
	add_uses(side->writes, &part->usage.writes, part);
	add_output(side, part);
}

static struct side new_side(struct unit *unit)
{
	return (struct side){ .reads = unit_pointer_table(unit),
			      .writes = unit_pointer_table(unit) };
}

static bool holds_up_code(const struct part *part)
{
	return !part->queued && (part->families & ~(unsigned int)F_SESSION);
}

static void add_inline_part(struct sharing *s, const struct part *part)
{
	s->has_inline |= holds_up_code(part);
	if (part->families == F_REQUEST) {
		list_add(s->unit, &s->requests, (void *)part);
	} else if (holds_up_code(part)) {
		add_part(&s->at_hit, part);
		add_uses(s->at_hit.reads, &part->conditions.reads, part);
	}
}

/* stap runs a tapset's probes only if the script uses something from its file. */
static void add_tapset_parts(struct sharing *s, const struct program *p)
{
	GHashTable *files = unit_pointer_table(p->unit);
	const struct declaration *declaration;
	const struct part *part;

	each(part, p->parts) {
		each(declaration, part->usage.reads)
			g_hash_table_add(files, (void *)declaration->file);
	}
	each(part, p->tapset_parts)
		if (g_hash_table_contains(files, part->probe->file))
			add_inline_part(s, part);
}

bool outrun_by_tapset(const struct program *p, const struct part *part)
{
	const struct declaration *global, *written;
	const struct part *other;

	each(global, part->usage.reads) {
		if (global->file->origin == FROM_USER || is_at_hit(global))
			continue;
		each(other, p->tapset_parts) {
			if (!holds_up_code(other) ||
			    other->probe->file != global->file)
				continue;
			each(written, other->usage.writes)
				if (written == global)
					return true;
		}
	}
	return false;
}

/* Whether an end probe, which runs after all hits, uses a global of the hits. */
static bool end_sees_hits(const struct script_plan *script)
{
	const struct declaration *global;
	const struct part *part;

	each(part, script->program->parts) {
		if (!(part->families & F_SESSION))
			continue;
		each(global, part->usage.reads)
			if (is_at_hit(global))
				return true;
	}
	return false;
}

static void find_witnesses(struct sharing *s, const struct script_plan *script)
{
	bool seen = end_sees_hits(script);
	const struct fate *fate;
	const struct plan *plan;

	each(fate, script->fates) {
		if (!s->inline_probe && !fate->deferred &&
		    !fate->part->queued &&
		    (fate->part->families & (F_EVENT | F_FOREIGN)))
			s->inline_probe = fate->part;
		each(plan, fate->plans) {
			s->action = s->action ?: plan->action;
			if (seen && !s->shared_write)
				s->shared_write = plan->shared_write;
			s->unchecked_read =
				s->unchecked_read ?: plan->unchecked_read;
		}
	}
}

bool end_must_be_prompt(const struct script_plan *script)
{
	struct sharing s = { 0 };

	find_witnesses(&s, script);
	return s.inline_probe || s.action || s.unchecked_read || s.shared_write;
}

static const char *place_of(struct unit *unit, const struct token *token)
{
	return unit_printf(unit, "%s:%u", token->source->name, token->line);
}

static const struct declaration *first_in(GHashTable *table,
					  const struct list *globals)
{
	const struct declaration *global;

	each(global, *globals)
		if (g_hash_table_contains(table, global))
			return global;
	return NULL;
}

static void note(const struct sharing *s, struct fate *fate,
		 const struct token *place, const char *text)
{
	add_caveat(s->unit, &fate->caveats,
		   (struct caveat){ place, text, text, O_MEANING });
}

static bool note_shared(const struct sharing *s, struct fate *fate,
			const struct list *globals, GHashTable *others)
{
	const struct declaration *global = first_in(others, globals);
	const struct part *other;

	if (!global)
		return false;
	other = g_hash_table_lookup(others, global);
	note(s, fate, fate->part->probe->token,
	     unit_printf(
		     s->unit,
		     "this probe shares the changing global '%s' with the inline probe at %s, which runs ahead of the queue; defer both",
		     global->name, place_of(s->unit, other->probe->token)));
	return true;
}

static void note_overtaking(const struct sharing *s, struct fate *fate)
{
	const struct part *part = fate->part;
	const struct declaration *global =
		first_in(s->queue.writes, &part->conditions.reads);

	if (!note_shared(s, fate, &part->usage.reads, s->at_hit.writes))
		note_shared(s, fate, &part->usage.writes, s->at_hit.reads);
	if (global)
		note(s, fate, part->probe->token,
		     unit_printf(
			     s->unit,
			     "this probe's condition is tested at the hit, but a body changes '%s', which then acts only after the backlog; test it inside the handler",
			     global->name));
	for (size_t i = 0; i < CHANNELS; i++)
		if (s->at_hit.uses[i] && uses_channel(part, i))
			note(s, fate, part->probe->token,
			     unit_printf(
				     s->unit,
				     "lines from the inline probe at %s can overtake this probe's; defer both",
				     place_of(
					     s->unit,
					     s->at_hit.uses[i]->probe->token)));
}

static const char *name_at(const struct sharing *s, const struct op *op)
{
	return unit_printf(s->unit, "%s at %s", describe(s->unit, op->node),
			   place_of(s->unit, blame_of(op)));
}

static void note_late_end(const struct sharing *s, struct fate *fate,
			  const struct plan *plan)
{
	const struct op *early = s->action		   ?:
					 s->unchecked_read ?:
							     s->shared_write;

	if (plan->late_exit && (early || s->inline_probe))
		note(s, fate, blame_of(plan->late_exit),
		     unit_printf(
			     s->unit,
			     "only the body can tell whether this exit is reached, and until it does, %s goes on running at hits that inline would not have seen; decide the exit by values from the hit, or leave this probe inline",
			     early ? name_at(s, early) :
				     unit_printf(s->unit,
						 "the inline probe at %s",
						 place_of(s->unit,
							  s->inline_probe->probe
								  ->token))));
	if (plan->late_error && s->inline_probe && !s->action)
		note(s, fate, blame_of(plan->late_error),
		     unit_printf(
			     s->unit,
			     "this error ends the session only when the body runs, and until then the inline probe at %s goes on running; defer both",
			     place_of(s->unit, s->inline_probe->probe->token)));
	if (plan->late_fault && s->action)
		note(s, fate, blame_of(plan->late_fault),
		     unit_printf(
			     s->unit,
			     "an error here ends the session only when the body runs, and until then %s acts at hits that inline would not have seen; catch the error with try, or leave this probe inline",
			     name_at(s, s->action)));
}

static bool shares(const struct side *side, const struct part *part)
{
	return first_in(side->writes, &part->usage.reads) ||
	       first_in(side->reads, &part->usage.writes);
}

/*
 * A procfs probe can wait for the bodies of the hits before it.  Hits go on
 * meanwhile, so that helps only if it uses nothing that they change at the hit.
 */
static bool can_wait(const struct sharing *s, const struct part *part)
{
	const struct declaration *global;

	each(global, part->usage.reads)
		if (is_at_hit(global))
			return false;
	return !s->unit->request->recorder && !shares(&s->at_hit, part);
}

/* Returns whether any has to wait. */
static bool add_requests(struct sharing *s)
{
	struct list hasty = { 0 };
	struct part *part;
	bool wait = false;

	each(part, s->requests) {
		if (can_wait(s, part))
			wait |= shares(&s->queue, part);
		else
			list_add(s->unit, &hasty, part);
	}
	each(part, hasty)
		add_part(&s->at_hit, part);
	each(part, s->requests) {
		add_uses(s->at_hit.reads, &part->conditions.reads, part);
		add_output(&s->at_hit, part);
	}
	return wait;
}

static const struct declaration *
shared_with(const struct side *queue, const struct part *part, bool queued)
{
	const struct declaration *global =
		first_in(queue->writes, &part->conditions.reads);

	if (global || queued || !holds_up_code(part))
		return global;
	return first_in(queue->writes, &part->usage.reads) ?:
		       first_in(queue->reads, &part->usage.writes);
}

static const struct declaration *find_shared(const struct sharing *s,
					     const struct script_plan *script)
{
	const struct declaration *global = NULL;
	const struct part *part;
	const struct fate *fate;

	each(fate, script->fates)
		global = global ?:
				  shared_with(&s->queue, fate->part,
					      fate->deferred);
	each(part, script->program->tapset_parts)
		global = global ?: shared_with(&s->queue, part, false);
	return global;
}

void check_sharing(struct script_plan *script)
{
	struct unit *unit = script->program->unit;
	struct sharing s = { .unit = unit,
			     .queue = new_side(unit),
			     .at_hit = new_side(unit) };
	const struct plan *plan;
	struct fate *fate;

	each(fate, script->fates) {
		const struct part *part = fate->part;

		if (fate->deferred || part->queued)
			add_part(&s.queue, part);
		else
			add_inline_part(&s, part);
	}
	add_tapset_parts(&s, script->program);
	script->has_inline = s.has_inline;
	script->requests_wait = add_requests(&s);
	script->shared_global = find_shared(&s, script);
	find_witnesses(&s, script);
	each(fate, script->fates) {
		fate->caveats = (struct list){ 0 };
		if (fate->deferred)
			note_overtaking(&s, fate);
		each(plan, fate->plans)
			note_late_end(&s, fate, plan);
	}
}

static bool needs_queue(const struct side *queue, const struct part *timer)
{
	return (timer->usage.effects & E_BODY) ||
	       (queue->outputs && outputs(timer)) || shares(queue, timer) ||
	       first_in(queue->writes, &timer->conditions.reads);
}

void free_timers(const struct script_plan *script)
{
	struct unit *unit = script->program->unit;
	struct side queue = new_side(unit);
	struct list free = { 0 };
	unsigned int before;
	struct fate *fate;

	each(fate, script->fates) {
		if (fate->deferred && fate->part->wish == W_IF_POSSIBLE)
			list_add(unit, &free, fate);
		else if (fate->deferred || fate->part->queued)
			add_part(&queue, fate->part);
	}
	/* One that must be queued may bind others. */
	do {
		before = free.count;
		free.count = 0;
		for (unsigned int i = 0; i < before; i++) {
			fate = free.items[i];
			if (needs_queue(&queue, fate->part))
				add_part(&queue, fate->part);
			else
				free.items[free.count++] = fate;
		}
	} while (free.count != before);
	each(fate, free)
		leave_inline(fate, O_FIXED, fate->part->probe->token,
			     "this timer shares nothing with a body");
}
