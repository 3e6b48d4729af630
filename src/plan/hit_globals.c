// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Chooses the globals that the inline halves keep themselves.
 *
 * A guard on a changing global leaves the half in doubt, and a global shared
 * with an inline probe lags behind it.  Both go if every use of the global can
 * be made at the hit: it then changes just as it does inline.  That costs a hit
 * the global's lock, so it is done only where it cures something.
 */
#include "plan/planning.h"

/* Each trial plans again every part that uses a global which has moved. */
#define MAX_CANDIDATES 16

struct search {
	struct program *program;
	const struct list *first; /* the fates with no global at the hit */
	struct list candidates;
};

static bool *at_hit(const struct declaration *global)
{
	return &global->global->at_hit;
}

static struct declaration *first_at_hit(const struct list *globals)
{
	struct declaration *global;

	each(global, *globals)
		if (global->global && *at_hit(global))
			return global;
	return NULL;
}

/* Whether its user would be better served by another plan. */
static bool is_troubled(const struct program *p, const struct fate *fate)
{
	const struct plan *plan;

	if (!fate->deferred)
		return p->unit->request->defer_all &&
		       (fate->obstacle == O_MEANING ||
			fate->obstacle == O_COST);
	if (fate->part->wish != W_REQUESTED)
		return false;
	each(plan, fate->plans)
		if (plan->estimate.culprit || plan->overrun)
			return true;
	return outrun_by_tapset(p, fate->part);
}

/* A new warning elsewhere is no cure. */
static unsigned int count_troubles(const struct script_plan *script)
{
	unsigned int count = 0;
	const struct fate *fate;

	each(fate, script->fates)
		count += 2 * is_troubled(script->program, fate) +
			 fate->caveats.count;
	return count;
}

static bool is_candidate(const struct search *s,
			 const struct declaration *global)
{
	const struct declaration *other;

	each(other, s->candidates)
		if (other == global)
			return true;
	return false;
}

static void add_candidates(struct search *s, const struct list *globals)
{
	struct declaration *global;

	each(global, *globals) {
		const struct global *facts = global->global;

		if (!facts || !facts->changing || facts->for_body ||
		    facts->at_hit || is_candidate(s, global) ||
		    s->candidates.count == MAX_CANDIDATES)
			continue;
		*at_hit(global) = true;
		list_add(s->program->unit, &s->candidates, global);
	}
}

/* The global whose move made the split refuse a part. */
static struct declaration *misplaced(struct search *s, const struct fate *fate)
{
	struct library *library = &s->program->library;
	struct usage usage = { 0 };

	if (fate->refused) {
		scan_usage(library, fate->refused,
			   fate->refused->binding->scope->function, &usage);
		close_usage(library, &usage);
	}
	return first_at_hit(&usage.reads) ?:
		       first_at_hit(&fate->part->usage.reads);
}

/*
 * Plans with the globals as they now stand.  If a part can no longer be split,
 * gives NULL and that part's fate.
 */
static struct script_plan *trial(struct search *s, struct fate **refused)
{
	struct program *p = s->program;
	struct script_plan *script = NEW(p->unit, struct script_plan);
	struct list fates = { 0 };
	struct declaration *global;
	struct fate *fate;

	forget_effects(&p->library);
	each(fate, *s->first) {
		bool was_deferred = fate->deferred;

		if (first_at_hit(&fate->part->usage.reads))
			fate = first_fate(p, fate->part, false);
		if (was_deferred && !fate->deferred) {
			*refused = fate;
			return NULL;
		}
		list_add(p->unit, &fates, fate);
	}
	script->program = p;
	each(global, s->candidates)
		if (*at_hit(global))
			list_add(p->unit, &script->hit_globals, global);
	decide_fates(script, &fates);
	return script;
}

/*
 * With as many of the candidates as can be kept at the hit.  What stands in the
 * way of one is often another global, which guards a write to it.
 */
static struct script_plan *settle(struct search *s, bool may_widen)
{
	struct script_plan *script;
	struct fate *refused;

	while (!(script = trial(s, &refused))) {
		size_t before = s->candidates.count;

		if (may_widen)
			add_candidates(s, &refused->part->usage.reads);
		if (s->candidates.count == before)
			*at_hit(misplaced(s, refused)) = false;
	}
	return script;
}

static void adopt(const struct search *s, const struct script_plan *script)
{
	struct declaration *global;

	each(global, s->candidates)
		*at_hit(global) = false;
	each(global, script->hit_globals)
		*at_hit(global) = true;
}

struct script_plan *move_globals(struct script_plan *script,
				 const struct list *first)
{
	struct search s = { .program = script->program, .first = first };
	unsigned int least = count_troubles(script);
	struct script_plan *best = script;
	struct declaration *global;
	struct list troubled = { 0 };
	const struct fate *fate;

	each(fate, script->fates)
		if (is_troubled(s.program, fate))
			list_add(s.program->unit, &troubled, (void *)fate);
	each(fate, troubled) {
		add_candidates(&s, &fate->part->usage.reads);
		add_candidates(&s, &fate->part->conditions.reads);
	}
	if (!s.candidates.count)
		return script;
	script = settle(&s, true);
	if (count_troubles(script) < least) {
		best = script;
		least = count_troubles(script);
	}
	/* Give back to the bodies each one that is not needed. */
	each(global, s.candidates) {
		adopt(&s, best);
		if (!*at_hit(global))
			continue;
		*at_hit(global) = false;
		script = settle(&s, false);
		if (count_troubles(script) <= least) {
			best = script;
			least = count_troubles(script);
		}
	}
	adopt(&s, best);
	forget_effects(&s.program->library);
	return best;
}
