// SPDX-License-Identifier: GPL-2.0-or-later
/* Finds how long the binary stream may put off its work, unnoticed by the script. */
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
	const struct fate *fate;

	each(part, plan->program->tapset_parts)
		if (prints_inline(part) &&
		    may_be_used(plan->program, part->probe->file))
			return false;
	each(fate, plan->fates)
		if (!fate->deferred && prints_inline(fate->part))
			return false;
	return true;
}

static bool is_unhurried(const struct script_plan *script)
{
	const struct fate *fate;
	const struct plan *plan;

	each(fate, script->fates) {
		const struct usage *usage = &fate->part->usage;

		if (fate->part->conditions.reads.count ||
		    (!fate->deferred && fate->part->families != F_SESSION))
			return false;
		each(plan, fate->plans)
			if (plan->late_reads.count || plan->has_user_stacks ||
			    (usage->effects & (E_BODY | E_EXIT | E_STAMPED)))
				return false;
	}
	return true;
}

void judge_haste(struct script_plan *script)
{
	script->only_bodies_print = script->program->unit->request->binary &&
				    only_bodies_print(script);
	script->unhurried = script->only_bodies_print && is_unhurried(script);
}
