// SPDX-License-Identifier: GPL-2.0-or-later
/* Decides which of the script's probes are deferred. */
#include "plan/planning.h"

static void plan_part(struct program *p, struct fate *fate, bool stop_at_hit)
{
	const struct part *part = fate->part;
	struct unit *unit = p->unit;
	const struct route *leaf;

	*fate = (struct fate){ .part = part, .deferred = true };
	each(leaf, part->leaves) {
		enum obstacle obstacle;
		struct plan *plan = plan_handler(&p->library, part, leaf,
						 stop_at_hit, &obstacle);

		if (!plan && part->wish == W_REQUESTED)
			fail(unit, unit->failed_at, "%s", unit->failure);
		if (!plan) {
			leave_inline(fate, obstacle, unit->failed_at,
				     unit->failure);
			return;
		}
		list_add(unit, &fate->plans, plan);
	}
}

static void start_fate(struct program *p, struct fate *fate, bool wanted)
{
	const struct part *part = fate->part;
	const char *reason = why_not(part->families);

	if (part->wish != W_INLINE && wanted)
		plan_part(p, fate, false);
	else if (part->families & F_FOREIGN)
		leave_inline(fate, O_UNSUPPORTED, part->probe->token, reason);
	else
		leave_inline(
			fate, O_FIXED, part->probe->token,
			reason ?:
				"the recorder runs no bodies, so timers stay inline");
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
		if (fate->deferred && (fate->part->usage.effects & E_EXIT))
			plan_part(script->program, fate, true);
		fate->stops_at_hit = true;
		each(plan, fate->plans)
			fate->stops_at_hit &= !plan->late_fault;
	}
}

const struct script_plan *plan_script(struct program *p)
{
	struct script_plan *script = NEW(p->unit, struct script_plan);
	bool defer_all = p->unit->request->defer_all;
	bool wanted = defer_all, prompt = false;
	const struct part *part;

	script->program = p;
	each(part, p->parts)
		wanted |= part->wish == W_REQUESTED;
	each(part, p->parts) {
		struct fate *fate = NEW(p->unit, struct fate);

		fate->part = part;
		start_fate(p, fate, wanted);
		list_add(p->unit, &script->fates, fate);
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
	return script;
}
