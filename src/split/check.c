// SPDX-License-Identifier: GPL-2.0-or-later
/* Refuses a handler whose placements would not do what it does inline. */
#include "split/passes.h"

/* About what an inline probe pays to lock and test a global. */
#define CHEAP_COST 160

unsigned int cost_at_hit(const struct op *op)
{
	return op->kind == OP_APPLY && op->apply.pair ? op->apply.pair->cost :
							op->cost;
}

/* A global that the halves keep must stay right if the session goes on. */
static bool outlives_error(const struct split *split, unsigned int effects)
{
	return (effects & E_SHARED) && (effects & E_HIT_STATE) &&
	       split->ir->instance->unit->request->survives_errors;
}

/*
 * The one rule for speculation.  The half may run an operation that inline
 * might not have reached only if it is fault-safe, has no effect, and is cheap.
 */
enum verdict judge_speculation(const struct split *split, const struct op *op)
{
	const struct placement *at = placement_of(split, op);
	unsigned int effects = at->own_effects;

	if (!at->doubt)
		return SPEC_EXACT;
	if (at->doubt->kind == DOUBT_FATAL && !outlives_error(split, effects))
		return effects & (E_HIT_ACTION | E_RAW | E_MAYBE_RAW) ?
			       SPEC_RISKY :
			       SPEC_FREE;
	if (effects & (E_HIT_ACTION | E_HIT_STATE | E_RAW))
		return SPEC_UNSAFE;
	if (effects & E_MAYBE_RAW)
		return SPEC_RISKY;
	/* @entry() was paid for on entry, inline too. */
	if (is_at_word(op->node, "@entry"))
		return SPEC_FREE;
	return cost_at_hit(op) > CHEAP_COST ? SPEC_DEAR : SPEC_FREE;
}

struct checker {
	const struct split *split;
	struct instance *in;
	/* For E_TOKENS and for E_MATCH, the last to use it in each half. */
	const struct op *carriers[2][2];
	unsigned int branches; /* choices, loops and tries around here */
};

static const char *name_of(const struct checker *c, const struct op *op)
{
	return describe(c->in->unit, op->node);
}

static void check_speculation(const struct checker *c, const struct op *op)
{
	static const char *const obstacles[] = {
		[DOUBT_FATAL] = "the fault that it may follow",
		[DOUBT_FAULT] = "the fault that it may follow",
		[DOUBT_TURN] = "the end of its loop",
		[DOUBT_GUARD] = "the guard",
	};
	const struct doubt *doubt = placement_of(c->split, op)->doubt;

	if (judge_speculation(c->split, op) == SPEC_UNSAFE)
		refuse(c->in, op->node, O_MEANING,
		       "%s must run at the hit, where it is not safe without %s at line %u, which only the body can test; guard it with values from the hit, or leave this probe inline",
		       name_of(c, op), obstacles[doubt->kind],
		       doubt->cause->line);
}

static void check_whole(const struct checker *c, const struct op *op)
{
	const struct op *local;

	each(local, op->operands) {
		if (is_at_word(op->node, "@entry") && !local->type)
			refuse(c->in, local->node, O_MEANING,
			       "'%s' is not set here: @entry() sees the $variables of the entry, but no local and no alias's variable; save it in a probe on the entry, as in saved[tid()] = %s, and read saved[tid()] on return",
			       local->node->text, local->node->text);
		if (placement_of(c->split, local)->level == LATE)
			refuse(c->in, local->node, O_MEANING,
			       "'%s' is known only in the body, so %s() cannot use it",
			       local->node->text, op->node->text);
	}
}

/* In the half such a local has no type, so stap would find no member in it. */
static void check_defined(const struct checker *c, const struct node *node)
{
	const struct node *child;

	each_kid(child, node) {
		if (node->kind == N_AUTOCAST && !child_index &&
		    child->binding->local &&
		    placement_of(c->split, op_of(c->split->ir, child))->level ==
			    LATE)
			refuse(c->in, child, O_MEANING,
			       "@defined() is answered at the hit, where '%s' is not yet known and has no type; write @cast(%s, \"TYPE\", \"kernel\")",
			       child->text, child->text);
		check_defined(c, child);
	}
}

static void check_unknown(const struct checker *c, const struct op *op)
{
	const struct node *node = op->node;

	if (node->kind == N_CALL && !callees(c->in->library, node).count)
		refuse(c->in, node, O_UNSUPPORTED,
		       "unknown function %s with %u argument%s: neither the script nor a tapset that could be read defines it; check its spelling, or wrap it in @at_hit() or @late()",
		       name_of(c, op), node->kids.count,
		       node->kids.count == 1 ? "" : "s");
	refuse(c->in, node, O_MEANING,
	       "%s %s be shown safe in either half; wrap it in @at_hit() or @late(), or mark the C /* pure */, /* deferred:hit */ or /* deferred:body */",
	       name_of(c, op),
	       node->kind == N_CALL ? "runs embedded C that cannot" : "cannot");
}

static bool comes_from_record(const struct split *split, const struct op *op)
{
	enum home home = placement_of(split, op)->home;

	return op->kind == OP_GET ?
		       split->from_hit[op->local.variable->number] :
		       home == HOME_HIT || home == HOME_SNAPSHOT;
}

static void check_late_read(const struct checker *c, const struct op *op)
{
	const struct op *address = op->apply.address;

	if ((op->effects & E_USER) && c->in->unit->request->recorder)
		refuse(c->in, op->node, O_MEANING,
		       "the recorder cannot make the late read of user memory in %s; take its address from the hit, without @late",
		       name_of(c, op));
	if (op->node->kind == N_AUTOCAST && address &&
	    comes_from_record(c->split, address))
		refuse(c->in, op->node, O_MEANING,
		       "a pointer loses its type on the way to the body, where this read is made; write @cast(%s, \"TYPE\")",
		       address->kind == OP_GET ? address->node->token->text :
						 "...");
}

static void check_in_body(const struct checker *c, const struct op *op)
{
	const struct placement *at = placement_of(c->split, op);
	bool mixed = at->own_effects & E_BODY_ONLY;

	if (op->effects & E_TARGET_WRITE)
		refuse(c->in, op->node, O_MEANING,
		       "%s writes to the target, which has moved on when the body runs; wrap it in @at_hit(), or leave this probe inline",
		       name_of(c, op));
	if (op->effects & E_UNKNOWN)
		check_unknown(c, op);
	if (at->own_effects & E_HIT_ONLY)
		refuse(c->in, op->node, mixed ? O_UNSUPPORTED : O_MEANING,
		       "%s needs the context of the hit, but %s; compute what it needs from values of the hit, or leave this probe inline",
		       name_of(c, op),
		       mixed ? "also does the body's work, and cannot be split" :
			       "depends on a value that only the body knows");
	if (at->home == HOME_LATE)
		check_late_read(c, op);
}

/* Whether it starts afresh, rather than go on from what an earlier call left. */
static bool starts_state(const struct checker *c, const struct op *op)
{
	const struct node *node = op->node;
	const struct declaration *function;
	struct list functions;

	if (node->kind != N_CALL)
		return node->kind == N_BINARY;
	if (facts_of_name(node->text)->traits & S_TOKENIZES)
		return node->kids.count == 2 &&
		       !same(kid(node, 0)->text, "\"\"");
	functions = callees(c->in->library, node);
	each(function, functions)
		if (!is_stock(function))
			return false;
	return !(facts_of_name(node->text)->traits & S_READS_MATCH);
}

/* Each half has a context of its own, and the half's must see every change. */
static void check_carried(const struct checker *c, const struct op *op,
			  const struct op **last, const char *state)
{
	bool at_hit = placement_of(c->split, op)->home == HOME_HIT;
	const struct op *other = last[!at_hit];

	if (at_hit && !other && last[at_hit] && last[at_hit] != op &&
	    placement_of(c->split, last[at_hit])->doubt)
		other = last[at_hit];
	last[at_hit] = op;
	if (starts_state(c, op)) {
		if (!c->branches)
			last[!at_hit] = NULL;
	} else if (other) {
		refuse(c->in, op->node, O_MEANING,
		       "%s needs %s as %s at line %u leaves it, but the two cannot run in one half; save the results in locals before that line, keep both outside @at_hit(), or leave this probe inline",
		       name_of(c, op), state, name_of(c, other),
		       blame_of(other)->line);
	}
}

static bool check_state(const struct op *op, void *data)
{
	struct checker *c = data;

	if (op->effects & E_TOKENS)
		check_carried(c, op, c->carriers[0], "tokenize()'s place");
	if (op->effects & E_MATCH)
		check_carried(c, op, c->carriers[1], "the last match");
	return true;
}

static void check(struct checker *c, const struct op *op)
{
	bool branches = op->kind == OP_CHOICE || op->kind == OP_LOOP ||
			op->kind == OP_TRY;
	const struct op *operand;

	if (op->kind == OP_LOOP && !op->loop.test &&
	    (op->loop.start->effects & E_SHARED))
		refuse(c->in, op->loop.start->node, O_UNSUPPORTED,
		       "only a body can loop over an array");
	c->branches += branches;
	each(operand, op->operands)
		check(c, operand);
	/* The next turn starts with what this one left. */
	if (op->kind == OP_LOOP && (c->split->ir->effects & E_CARRIED))
		walk(op, check_state, c);
	c->branches -= branches;
	if (op->kind != OP_APPLY)
		return;
	if (op->apply.whole && op->apply.unevaluated)
		check_defined(c, op->node);
	else if (op->apply.whole)
		check_whole(c, op);
	if (placement_of(c->split, op)->home == HOME_HIT)
		check_speculation(c, op);
	else
		check_in_body(c, op);
	check_state(op, c);
}

void check_placements(const struct split *split)
{
	struct checker c = { .split = split, .in = split->ir->instance };

	check(&c, split->ir->root);
}
