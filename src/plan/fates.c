// SPDX-License-Identifier: GPL-2.0-or-later
/* Decides which of the script's probes are deferred. */
#include "plan/planning.h"

static void plan_leaves(struct program *p, struct fate *fate, bool stop_at_hit)
{
	struct unit *unit = p->unit;
	const struct route *leaf;

	fate->deferred = true;
	each(leaf, fate->part->leaves) {
		const struct instance *failed;
		struct plan *plan = plan_handler(&p->library, fate->part, leaf,
						 stop_at_hit, &failed);

		if (!plan) {
			leave_inline(fate, failed->obstacle, unit->failed_at,
				     unit->failure);
			fate->refused = failed->refused;
			return;
		}
		list_add(unit, &fate->plans, plan);
	}
}

struct fate *first_fate(struct program *p, const struct part *part,
			bool stop_at_hit)
{
	struct fate *fate = NEW(p->unit, struct fate);
	const char *reason = why_not(part->families);

	fate->part = part;
	if (part->wish != W_INLINE)
		plan_leaves(p, fate, stop_at_hit);
	else if (part->families & F_FOREIGN)
		leave_inline(fate, O_UNSUPPORTED, part->probe->token, reason);
	else
		leave_inline(
			fate, O_FIXED, part->probe->token,
			reason ?:
				"the recorder runs no bodies, so timers stay inline");
	return fate;
}

static bool withdraw_for(struct fate *fate, const struct list *caveats)
{
	const struct caveat *caveat;

	each(caveat, *caveats) {
		if (caveat->reason) {
			leave_inline(fate, caveat->obstacle, caveat->place,
				     caveat->reason);
			return true;
		}
	}
	return false;
}

/* Puts back inline what was only to be deferred if nothing would change. */
static bool withdraw(const struct script_plan *script)
{
	const struct plan *plan;
	bool withdrew = false;
	struct fate *fate;

	each(fate, script->fates) {
		if (fate->part->wish != W_IF_POSSIBLE)
			continue;
		/* Leaving it inline empties its lists. */
		each(plan, fate->plans)
			withdrew |= withdraw_for(fate, &plan->caveats);
		withdrew |= withdraw_for(fate, &fate->caveats);
	}
	return withdrew;
}

/* Has the half end the session, wherever it can tell that the body will. */
static void stop_at_hits(const struct script_plan *script)
{
	const struct plan *plan;
	struct fate *fate;

	each(fate, script->fates) {
		if (fate->deferred && (fate->part->usage.effects & E_EXIT)) {
			const struct fate *prompt =
				first_fate(script->program, fate->part, true);

			if (prompt->deferred)
				*fate = *prompt;
		}
		fate->stops_at_hit = true;
		each(plan, fate->plans)
			fate->stops_at_hit &= !plan->late_fault;
	}
}

void decide_fates(struct script_plan *script, const struct list *first)
{
	struct unit *unit = script->program->unit;
	bool defer_all = unit->request->defer_all, prompt = false;
	const struct fate *model;

	each(model, *first) {
		struct fate *fate = NEW(unit, struct fate);

		*fate = *model;
		list_add(unit, &script->fates, fate);
	}
	if (defer_all)
		withdraw(script);
	else
		free_timers(script);
	do {
		if (!prompt && end_must_be_prompt(script)) {
			prompt = true;
			stop_at_hits(script);
		}
		check_sharing(script);
	} while (defer_all && withdraw(script));
}
