// SPDX-License-Identifier: GPL-2.0-or-later
/* Finds when, where and in what order bodies may run, unnoticed by the script. */
#include "plan/planning.h"

static bool prints_inline(const struct part *part)
{
	return part->families != F_SESSION &&
	       (part->usage.prints ||
		(part->usage.effects &
		 (E_OUTPUT | E_PRINTS_HIT | E_UNKNOWN | E_HIT_ACTION)));
}

static bool has_any_from(const struct list *declarations,
			 const struct source *file)
{
	const struct declaration *declaration;

	each(declaration, *declarations)
		if (declaration->file == file)
			return true;
	return false;
}

/* stap runs a tapset's probes only if the script uses something from its file. */
static bool may_be_used(const struct program *p, const struct source *file)
{
	const struct part *part;

	each(part, p->parts)
		if (has_any_from(&part->usage.reads, file) ||
		    has_any_from(&part->usage.calls, file))
			return true;
	return file->origin != FROM_STOCK;
}

static bool only_bodies_print(const struct script_plan *plan)
{
	const struct part *part;
	const struct probe_decision *decision;

	each(part, plan->program->tapset_parts)
		if (prints_inline(part) &&
		    may_be_used(plan->program, part->probe->file))
			return false;
	each(decision, plan->decisions)
		if (!decision->deferred && prints_inline(decision->part))
			return false;
	return true;
}

static bool is_unhurried(const struct script_plan *script)
{
	const struct probe_decision *decision;
	const struct plan *plan;

	each(decision, script->decisions) {
		const struct usage *usage = &decision->part->usage;

		if (decision->part->conditions.reads.count ||
		    (!decision->deferred &&
		     decision->part->families != F_SESSION))
			return false;
		each(plan, decision->plans)
			if (plan->late_reads.count || plan->has_user_stacks ||
			    (usage->effects & (E_BODY | E_EXIT | E_STAMPED)))
				return false;
	}
	return true;
}

static bool only_adds(const struct part *part)
{
	const struct declaration *global;
	unsigned int uses = 0;

	each(global, part->usage.reads)
		uses += global->global && global->global->changing &&
			!global->global->at_hit;
	return uses == part->usage.additions && !part->usage.prints &&
	       !(part->usage.effects & (E_OUTPUT | E_BODY | E_EXIT |
					E_PRINTS_HIT | E_UNKNOWN | E_CARRIED));
}

/* Ticks and loss handlers keep their places, so they may do anything. */
static bool commutes(const struct script_plan *script)
{
	const struct probe_decision *decision;
	const struct route *route;

	each(decision, script->decisions)
		each(route, decision->part->routes)
			if (decision->deferred && route->families != F_TIMER &&
			    !only_adds(decision->part))
				return false;
	return !script->shared_global &&
	       !script->program->unit->request->survives_errors;
}

void plan_scheduling(struct script_plan *script)
{
	script->only_bodies_print = only_bodies_print(script);
	script->unhurried = script->program->unit->request->binary &&
			    script->only_bodies_print && is_unhurried(script);
	script->commutes = commutes(script);
}
