// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Finds the reads that repeat an earlier one on every way that leads to them.
 * A local can then carry the value, so that it is read and stored once:
 *
 *	if ($p->pid in q) delete q[$p->pid]
 *	if ((r = $p->pid) in q) delete q[r]
 *
 * Operations that would give the same, were nothing to change meanwhile, get the
 * same number.  A script may read twice just to see a change.  So no value is
 * carried past an action or into a loop.  Nor is one from memory carried past
 * another read of memory or of a clock, unless it is wanted as an array's key.
 */
#include "split/passes.h"
#include "syntax/print.h"

/* All that a read may do, if it is to give the same when it is repeated. */
#define E_PLAIN_READ                                                      \
	(E_CONTEXT | E_REGISTERS | E_MEMORY | E_USER | E_TYPED | E_FAIL | \
	 E_COSTLY)

struct finder {
	const struct split *split;
	struct unit *unit;

	GHashTable *numbers;	 /* a description of a value, to its number */
	unsigned int *values;	 /* by operation; 0 if it is like no other */
	unsigned int *versions;	 /* by local */
	unsigned int actions;	 /* so far */
	const struct op *within; /* the innermost loop or opened call */

	const struct op **known; /* by value: the read that has given it */
	struct list learnt;	 /* those reads, in order */
	unsigned int looks;	 /* at memory or a clock, so far */
	unsigned int *looks_at; /* by operation: their count, once it had run */
	struct list repeats;
	bool filtering; /* in a test that rejects hits */
	bool keying;	/* in a key of an array */
};

/* What a condition has read, beyond what it always does, if it is false or true. */
struct outcomes {
	struct list reads[2];
};

/* The other context functions include clocks and counters. */
static bool is_steady_call(const struct finder *f, const struct op *op)
{
	struct list functions =
		callees(f->split->ir->instance->library, op->node);
	const struct declaration *function;

	each(function, functions)
		if (!is_stock(function))
			return false;
	return functions.count && (!(op->effects & E_CONTEXT) ||
				   facts_of(functions.items[0])->argument);
}

static bool is_steady(const struct finder *f, const struct op *op)
{
	const struct node *node = op->node;

	if (op->kind != OP_APPLY)
		return false;
	if (op->apply.is_snapshot)
		return true;
	if (op->effects & ~(unsigned int)E_PLAIN_READ)
		return false;
	if (op->apply.whole)
		return is_at_word(node, "@entry") && !op->operands.count &&
		       kid(node, 0)->kind == N_TARGET;
	if (node->kind == N_CALL)
		return is_steady_call(f, op);
	return is_target_access(node) || node->kind == N_LITERAL ||
	       node->kind == N_VARIABLE || node->kind == N_UNARY ||
	       node->kind == N_BINARY;
}

/* NULL if the value is like no other. */
static const char *describe_value(const struct finder *f, const struct op *op)
{
	const struct node *node = op->node, *child;
	const struct op *operand;
	struct text *text;

	if (op->kind == OP_GET)
		return unit_printf(f->unit, "local %u %u",
				   op->local.variable->number,
				   f->versions[op->local.variable->number]);
	if (!is_steady(f, op))
		return NULL;
	text = text_new(f->unit);
	putf(text, "%p %u %d %d %p %p %s %s", (const void *)f->within,
	     f->actions, node->kind, node->address,
	     (void *)node->binding->global,
	     node->binding->foreign ? (const void *)node->file : NULL,
	     node->module ?: "", node->text ?: "");
	if (op->apply.whole)
		print_node(text, kid(node, 0));
	each_kid(child, node)
		put(text, child->kind == N_MEMBER ? child->text : ",");
	each(operand, op->operands) {
		if (!f->values[operand->number])
			return NULL;
		putf(text, " %u", f->values[operand->number]);
	}
	return text->bytes;
}

static unsigned int number_for(struct finder *f, const char *description)
{
	unsigned int number =
		GPOINTER_TO_UINT(g_hash_table_lookup(f->numbers, description));

	if (!number) {
		number = g_hash_table_size(f->numbers) + 1;
		g_hash_table_insert(f->numbers, (char *)description,
				    GUINT_TO_POINTER(number));
	}
	return number;
}

static void number_values(struct finder *f, const struct op *op)
{
	const struct op *within = f->within, *operand;
	const char *description;

	each(operand, op->operands) {
		if (op->kind == OP_LOOP ||
		    (op->kind == OP_CALL && operand == op->call.body))
			f->within = op;
		if (op->kind == OP_TRY && op->attempt.message)
			f->versions[op->attempt.message->number]++;
		number_values(f, operand);
	}
	f->within = within;
	if (op->kind == OP_SET)
		f->versions[op->local.variable->number]++;
	if (op->kind == OP_LOOP) {
		const struct variable *key;

		each(key, op->loop.keys)
			f->versions[key->number]++;
	}
	/* A write to a global that is kept at the hit changes no read. */
	f->actions +=
		(op->effects & (E_HIT_ACTION | E_STAMPED)) ||
		((op->effects & E_HIT_STATE) && !written_variable(op->node));
	description = describe_value(f, op);
	if (description)
		f->values[op->number] = number_for(f, description);
}

static bool is_read(const struct finder *f, const struct op *op)
{
	return f->values[op->number] && op->type &&
	       placement_of(f->split, op)->home == HOME_HIT &&
	       (op->effects & E_VOLATILE);
}

static void learn(struct finder *f, const struct op *read)
{
	if (f->known[f->values[read->number]])
		return;
	f->known[f->values[read->number]] = read;
	list_add(f->unit, &f->learnt, (void *)read);
}

static void learn_all(struct finder *f, const struct list *reads)
{
	const struct op *read;

	each(read, *reads)
		learn(f, read);
}

/* Forgets all but the first so many reads, and adds them to forgotten. */
static void forget(struct finder *f, unsigned int count, struct list *forgotten)
{
	while (f->learnt.count > count) {
		struct op *read = f->learnt.items[--f->learnt.count];

		f->known[f->values[read->number]] = NULL;
		list_add(f->unit, forgotten, read);
	}
}

static struct outcomes visit(struct finder *f, const struct op *op);

static struct outcomes visit_choice(struct finder *f, const struct op *op)
{
	const struct op *arms[] = { op->choice.otherwise, op->choice.then };
	struct outcomes test = visit(f, op->choice.test), own = { 0 };
	struct list taken[2] = { 0 };

	for (int outcome = 1; outcome >= 0; outcome--) {
		unsigned int before = f->learnt.count;
		struct outcomes arm = { 0 };

		learn_all(f, &test.reads[outcome]);
		if (arms[outcome])
			arm = visit(f, arms[outcome]);
		forget(f, before, &taken[outcome]);
		if (op->node->kind == N_LOGICAL && arms[outcome]) {
			own.reads[outcome] = taken[outcome];
			list_append(f->unit, &own.reads[outcome],
				    &arm.reads[outcome]);
		}
	}
	for (int outcome = 0; outcome < 2; outcome++)
		if (arms[outcome] && !arms[outcome]->falls)
			learn_all(f, &taken[!outcome]);
	return own;
}

static bool is_constant(const struct op *op)
{
	const struct op *operand;

	if (op->kind == OP_APPLY ? op->effects || op->node->binding->global ||
					   op->node->kind == N_CALL :
				   op->kind != OP_TEST && op->kind != OP_CHOICE)
		return false;
	each(operand, op->operands)
		if (!is_constant(operand))
			return false;
	return true;
}

/*
 * stap decides such a test as it compiles, and drops a branch whose variables
 * need not exist.  With an assignment in the test, it might not.
 */
static bool has_static_term(const struct op *op)
{
	bool combines = op->kind == OP_TEST || op->kind == OP_CHOICE ||
			op->node->kind == N_UNARY;
	const struct op *operand;

	if (op->kind == OP_APPLY && op->apply.unevaluated)
		return true;
	each(operand, op->operands)
		if (combines &&
		    (has_static_term(operand) ||
		     (op->node->kind == N_LOGICAL && is_constant(operand))))
			return true;
	return false;
}

static struct outcomes visit_test(struct finder *f, const struct op *test)
{
	struct outcomes outcomes = { 0 };
	bool filtering = f->filtering;

	f->filtering |= duty_of(f->split, test)->rejects != ARM_UNKNOWN;
	if (has_static_term(test))
		f->looks++;
	else
		outcomes = visit(f, test->value);
	f->filtering = filtering;
	return outcomes;
}

/* stap leaves the order of an operator's operands to the C compiler. */
static bool is_in_order(const struct op *op)
{
	enum node_kind kind = op->node->kind;

	if (op->kind != OP_APPLY)
		return op->kind != OP_LOOP && op->kind != OP_TRY;
	return kind == N_CALL || kind == N_PRINT || kind == N_INDEX ||
	       kind == N_IN || written_variable(op->node);
}

static bool is_key(const struct op *op, const struct op *operand)
{
	const struct node *node = op->node;

	if (op->kind == OP_APPLY && written_variable(node))
		return operand->node != kid(node, 1);
	return node->kind == N_INDEX || node->kind == N_IN;
}

static void visit_operands(struct finder *f, const struct op *op)
{
	struct list apart = { 0 };
	const struct op *operand;

	each(operand, op->operands) {
		unsigned int before = f->learnt.count;
		bool keying = f->keying;

		f->keying =
			op->kind == OP_APPLY && (keying || is_key(op, operand));
		visit(f, operand);
		f->keying = keying;
		if (!is_in_order(op))
			forget(f, before, &apart);
	}
	if (op->kind == OP_APPLY)
		learn_all(f, &apart);
}

/* The read whose value op can take, or NULL. */
static const struct op *first_of(const struct finder *f, const struct op *op)
{
	const struct op *first =
		is_read(f, op) ? f->known[f->values[op->number]] : NULL;

	if (first && !f->keying && f->looks != f->looks_at[first->number] &&
	    (placement_of(f->split, op)->effects & (E_MEMORY | E_USER)))
		return NULL;
	return first;
}

static bool looks_at_world(const struct finder *f, const struct op *op)
{
	return (op->effects & (E_MEMORY | E_USER | E_CLOCK)) ||
	       ((op->effects & E_CONTEXT) && !(op->effects & E_SHARED) &&
		!is_steady(f, op));
}

/* Afterwards f->known has what op has read on every way to its end. */
static struct outcomes visit(struct finder *f, const struct op *op)
{
	const struct op *first = first_of(f, op);

	if (first) {
		struct repeat *repeat = NEW(f->unit, struct repeat);

		*repeat = (struct repeat){ first->node, op->node };
		list_add(f->unit, &f->repeats, repeat);
		return (struct outcomes){ 0 };
	}
	if (op->kind == OP_CHOICE)
		return visit_choice(f, op);
	if (op->kind == OP_TEST)
		return visit_test(f, op);
	if (op->node->kind == N_UNARY && same(op->node->text, "!")) {
		struct outcomes inner = visit(f, op->operands.items[0]);

		return (struct outcomes){ { inner.reads[1], inner.reads[0] } };
	}
	if (op->kind != OP_APPLY || !op->apply.whole)
		visit_operands(f, op);
	f->looks += looks_at_world(f, op);
	f->looks_at[op->number] = f->looks;
	/* The hits that a filter rejects must not pay for storing a string. */
	if (is_read(f, op) && !(f->filtering && op->type == TYPE_STRING))
		learn(f, op);
	return (struct outcomes){ 0 };
}

struct list find_repeats(const struct split *split)
{
	const struct ir *ir = split->ir;
	struct unit *unit = ir->instance->unit;
	struct finder f = {
		.split = split,
		.unit = unit,
		.numbers = unit_name_table(unit),
		.values = NEW_ARRAY(unit, unsigned int, ir->ops.count),
		.looks_at = NEW_ARRAY(unit, unsigned int, ir->ops.count),
		.versions = NEW_ARRAY(unit, unsigned int,
				      ir->instance->variable_count),
		.known = NEW_ARRAY(unit, const struct op *, ir->ops.count + 1),
	};

	number_values(&f, ir->root);
	visit(&f, ir->root);
	return f.repeats;
}
