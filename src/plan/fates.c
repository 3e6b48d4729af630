// SPDX-License-Identifier: GPL-2.0-or-later
/* Decides which of the script's probes are deferred. */
#include "plan/planning.h"

/* The part's fate if it is deferred, or else why the split refuses. */
static struct fate split_part(struct program *p, const struct part *part,
			      bool stop_at_hit)
{
	struct fate fate = { .part = part, .deferred = true };
	struct unit *unit = p->unit;
	const struct route *leaf;

	each(leaf, part->leaves) {
		const struct instance *failed;
		struct plan *plan = plan_handler(&p->library, part, leaf,
						 stop_at_hit, &failed);

		if (!plan) {
			leave_inline(&fate, failed->obstacle, unit->failed_at,
				     unit->failure);
			fate.refused = failed->refused;
			break;
		}
		list_add(unit, &fate.plans, plan);
	}
	return fate;
}

static const char *why_inline(const struct program *p, const struct part *part)
{
	if (why_not(part->families))
		return why_not(part->families);
	if (part->accepts_lag)
		return "it calls " ACCEPT_LAG "()";
	if (p->unit->request->recorder)
		return "the recorder runs no body until it is asked to";
	if (part->wish == W_INLINE)
		return "'!' ties it to a point of another kind";
	return "nothing asks for it to be deferred";
}

struct fate *first_fate(struct program *p, const struct part *part)
{
	struct fate *fate = NEW(p->unit, struct fate);

	fate->part = part;
	if (part->wish >= W_IF_POSSIBLE)
		*fate = split_part(p, part, false);
	else
		leave_inline(fate,
			     part->families & F_FOREIGN ? O_UNSUPPORTED :
							  O_FIXED,
			     part->probe->token, why_inline(p, part));
	return fate;
}

static bool withdraw_for(struct fate *fate, enum obstacle obstacle)
{
	const struct caveat *caveat = first_caveat(fate, obstacle);

	if (caveat)
		leave_inline(fate, obstacle, caveat->place, caveat->change);
	return caveat;
}

/* Puts back inline what --defer-all was to defer only if nothing would change. */
static bool withdraw(const struct script_plan *script)
{
	bool withdrew = false;
	struct fate *fate;

	each(fate, script->fates) {
		if (fate->part->wish != W_IF_POSSIBLE || fate->needed_by)
			continue;
		withdrew |= withdraw_for(fate, O_MEANING);
		/* A timer must keep its place in the queue, at any cost. */
		if (fate->part->families != F_TIMER)
			withdrew |= withdraw_for(fate, O_COST);
	}
	return withdrew;
}

/* Has the half end the session, wherever it can tell that the body will. */
static void stop_at_hit(struct program *p, struct fate *fate)
{
	const struct plan *plan;

	if (fate->deferred && (fate->part->usage.effects & E_EXIT)) {
		struct fate prompt = split_part(p, fate->part, true);

		if (prompt.deferred)
			fate->plans = prompt.plans;
	}
	fate->stops_at_hit = true;
	each(plan, fate->plans)
		fate->stops_at_hit &= !plan->late_fault;
}

/*
 * Defers the inline probes that would run ahead of a body.  Each is tried once,
 * and stays inline if it would not mean the same itself.
 */
static bool recruit(const struct script_plan *script, bool prompt)
{
	struct program *p = script->program;
	const struct caveat *caveat;
	const struct fate *needy;
	bool recruited = false;

	each(needy, script->fates) {
		each(caveat, needy->caveats) {
			struct fate *fate =
				fate_of(script, caveat->inline_part);

			if (!fate || fate->deferred || fate->needed_by ||
			    fate->part->wish == W_INLINE)
				continue;
			*fate = split_part(p, fate->part, false);
			fate->needed_by = needy->part;
			if (prompt)
				stop_at_hit(p, fate);
			withdraw_for(fate, O_MEANING);
			recruited |= fate->deferred;
		}
	}
	return recruited;
}

void decide_fates(struct script_plan *script, const struct list *first)
{
	struct unit *unit = script->program->unit;
	bool defer_all = unit->request->defer_all, prompt = false;
	const struct fate *model;
	struct fate *fate;

	each(model, *first) {
		fate = NEW(unit, struct fate);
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
			each(fate, script->fates)
				stop_at_hit(script->program, fate);
		}
		check_sharing(script);
	} while ((defer_all && withdraw(script)) || recruit(script, prompt));
}
