// SPDX-License-Identifier: GPL-2.0-or-later
/* Takes one handler through the stages, from its instance to its plan. */
#include "plan/planning.h"
#include "syntax/print.h"

#define MAX_QUOTE 200

struct job {
	const struct part *part;
	struct instance *instance;
	struct split_options options;
	bool one_route;
	struct plan *plan;
};

/* A local that stands for a $variable still has that variable's token. */
static bool print_as_written(struct text *text, const struct node *node)
{
	if (node->kind == N_VARIABLE)
		put(text, node->token->text);
	return node->kind == N_VARIABLE;
}

const char *quote(struct unit *unit, const struct node *node)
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
	/* Without the printer's outermost brackets. */
	if (node->kind >= N_IN && node->kind <= N_CREMENT) {
		text++;
		length -= 2;
	}
	return g_strdelimit(unit_printf(unit, "%.*s%s",
					(int)MIN(length, MAX_QUOTE), text,
					length > MAX_QUOTE ? "..." : ""),
			    "\n\r\t", ' ');
}

static void note_first(const struct op **first, const struct op *op, bool is)
{
	if (is && !*first)
		*first = op;
}

static void note_endings(struct plan *plan, const struct op *op)
{
	const struct placement *at = placement_of(plan->split, op);
	const struct edge *edge;

	each(edge, op->edges) {
		note_first(&plan->late_exit, op,
			   edge->way == WAY_EXIT &&
				   !duty_of(plan->split, op)->stops);
		if (edge->way != WAY_FAULT || edge->leaves != plan->ir->root ||
		    (at->home == HOME_HIT && !at->doubt))
			continue;
		note_first(&plan->late_fault, op, true);
		note_first(&plan->late_error, op,
			   (op->effects & E_RAISES) &&
				   op->node->file->origin == FROM_USER &&
				   is_one_of(op->node->text, "error assert"));
	}
}

static void survey(struct plan *plan, const struct op *op)
{
	const struct placement *at = placement_of(plan->split, op);
	enum arm rejects = duty_of(plan->split, op)->rejects;
	struct unit *unit = plan->instance->unit;

	if (rejects) {
		struct filter *filter = NEW(unit, struct filter);

		*filter = (struct filter){ quote(unit, op->node),
					   rejects == ARM_THEN };
		list_add(unit, &plan->filters, filter);
	}
	if (at->home == HOME_LATE && slot_of(plan, op)->used) {
		list_add(unit, &plan->late_reads,
			 (char *)quote(unit, op->node));
		note_first(&plan->unasked_late_read, op, !op->apply.late);
	}
	if (at->home == HOME_HIT) {
		note_first(&plan->action, op, at->own_effects & E_HIT_ACTION);
		note_first(&plan->shared_write, op,
			   (at->own_effects & E_SHARED) &&
				   (at->own_effects & E_HIT_STATE));
		note_first(&plan->unchecked_read, op, at->own_effects & E_RAW);
	}
	note_first(&plan->overrun, op, at->escapes && slot_of(plan, op)->turn);
	note_endings(plan, op);
}

static void run_stages(void *data)
{
	struct job *job = data;
	struct plan *plan = NEW(job->instance->unit, struct plan);
	const struct op *op;

	instantiate(job->instance);
	plan->part = job->part;
	plan->instance = job->instance;
	plan->leaf = job->instance->leaf;
	plan->split = split_instance(job->instance, job->options);
	plan->ir = plan->split->ir;
	lay_out(plan);
	if (job->one_route)
		place_entry_values(plan);
	find_pairing(plan);
	each(op, plan->ir->ops)
		survey(plan, op);
	choose_mechanism(plan);
	estimate_cost(plan);
	find_caveats(plan);
	job->plan = plan;
}

static struct plan *try_job(struct job *job, const struct instance *start)
{
	job->instance = NEW(start->unit, struct instance);
	*job->instance = *start;
	return attempt(start->unit, run_stages, job) ? job->plan : NULL;
}

/* Whether stap takes each of its points that exists, whatever the others do. */
static bool stands_alone(const struct part *part)
{
	const struct point *point;

	each(point, part->points)
		if (point->sufficient)
			return false;
	return part->leaves.count == part->routes.count;
}

struct plan *plan_handler(struct library *library, const struct part *part,
			  const struct route *leaf, bool stop_at_hit,
			  const struct instance **failed)
{
	const struct instance start = { .library = library,
					.unit = library->unit,
					.probe = part->probe,
					.leaf = leaf };
	struct job job = { .part = part,
			   .options = { .opening.exits = stop_at_hit,
					.stop_at_hit = stop_at_hit } };
	struct plan *plan, *other;

	job.one_route = stands_alone(part);
	plan = try_job(&job, &start);
	*failed = job.instance;
	if (plan && !plan->unasked_late_read)
		return plan;
	/* The half itself may need a user stack, for a guard or an address. */
	if (part->usage.effects & E_TEE) {
		job.options.opening.whole_user_stacks = true;
		other = try_job(&job, &start);
		if (!plan)
			*failed = job.instance;
		if (other && (!plan || !other->unasked_late_read))
			return other;
		job.options.opening.whole_user_stacks = false;
	}
	/* The address may come from a function that is the body's in all else. */
	job.options.opening.values = true;
	return plan ? try_job(&job, &start) ?: plan : NULL;
}
