// SPDX-License-Identifier: GPL-2.0-or-later
/* Decides, for each read and each call, in which half it happens. */
#include "split/binder.h"

#define STAND_IN GENERATED_PREFIX "for_"

static const char *describe(struct binder *b, const struct node *node)
{
	if (node->kind == N_CALL)
		return unit_printf(b->h->unit, "%s()", node->text);
	if (node->kind == N_EMBEDDED)
		return "this embedded C";
	return unit_printf(b->h->unit, "'%.60s'",
			   node_to_string(b->h->unit, node));
}

static void refuse_neither_half(struct binder *b, const struct node *node,
				unsigned int effects)
{
	if (effects & E_TARGET_WRITE)
		refuse(b->h, node, O_MEANING,
		       "%s writes to the target, which has moved on when the body runs; wrap it in @at_hit(), or leave this probe inline",
		       describe(b, node));
	if (effects & E_UNKNOWN_C)
		refuse(b->h, node, O_MEANING,
		       "%s %s be shown safe in either half; wrap it in @at_hit() or @late(), or mark the C /* pure */, /* deferred:hit */ or /* deferred:body */",
		       describe(b, node),
		       node->kind == N_EMBEDDED ?
			       "cannot" :
			       "runs embedded C that cannot");
}

static void read_at_hit(struct binder *b, struct node *node,
			unsigned int effects)
{
	struct facts *facts = node->facts;

	if (b->hoisted && (effects & (E_HIT_ACTION | E_RAW)))
		refuse(b->h, node, O_MEANING,
		       "%s must run at the hit, where it is not safe without the guard at line %u, which only the body can test; guard it with values from the hit, or leave this probe inline",
		       describe(b, node), b->hoisted->line);
	facts->role = R_READ;
	facts->hoisted = effects & (E_MEMORY | E_USER) ? b->hoisted : NULL;
	/* What its plain arguments may raise is raised at the hit too. */
	if (is_clean(node))
		facts->effects &= ~(unsigned int)E_KEEP;
	facts->effects |=
		E_READ | (effects & ~(unsigned int)(E_COSTLY | E_BODY_ONLY));
	if (effects & E_PRINTS_HIT)
		facts->effects |= E_KEEP | E_UNCLEAN;
	if (effects & E_FAIL)
		note_failure(b, false);
}

static void read_late(struct binder *b, struct node *node, unsigned int effects)
{
	const struct node *address = kid(node, 0);
	struct facts *facts = node->facts;

	if (effects & E_USER && b->h->unit->request->recorder)
		refuse(b->h, node, O_MEANING,
		       "the recorder cannot make the late read of user memory in %s; take its address from the hit, without @late",
		       describe(b, node));
	if (node->kind == N_AUTOCAST && address->facts->variable &&
	    address->facts->variable->from_hit)
		refuse(b->h, node, O_MEANING,
		       "a pointer loses its type on the way to the body, where this read is made; write @cast(%s, \"TYPE\")",
		       address->token->text);
	facts->role = R_LATE;
	facts->requested = b->late;
	facts->prefetch = b->late && (effects & E_USER) && address &&
			  address->facts->level != LATE &&
			  type_of(b->h->library, address, facts->scope->body,
				  facts->scope->function) != TYPE_STRING;
}

static bool can_read_at_hit(const struct binder *b, const struct node *node,
			    unsigned int effects)
{
	if ((effects & E_BODY_ONLY) || node->facts->level == LATE)
		return false;
	/*
	 * Under @late the context is still the hit's, but user_*() must not be.
	 */
	if (b->late && node->kind == N_CALL &&
	    g_str_has_prefix(node->text, "user_") && (effects & E_USER))
		return false;
	return !b->late || (effects & E_HIT_ONLY) ||
	       !(effects & (E_MEMORY | E_USER | E_CLOCK));
}

static bool is_in_try(const struct binder *b)
{
	for (const struct construct *c = b->construct; c; c = c->outer)
		if (c->kind == C_TRY)
			return true;
	return false;
}

void classify(struct binder *b, struct node *node, unsigned int effects)
{
	struct facts *facts = node->facts;
	bool reads = effects & (E_VOLATILE | E_SNAPSHOT | E_CLOCK);

	/*
	 * What only checks its arguments is a guard, which the half should obey
	 * too.
	 */
	if (reads)
		effects &= ~(unsigned int)E_RAISES;
	else if ((effects & E_RAISES) && !(effects & (E_COSTLY | E_TOKENS)))
		reads = true;
	/* So is a division in a try, which may send control to the handler. */
	if (node->kind == N_BINARY && (effects & E_FAIL) && is_in_try(b))
		reads = true;
	if (b->late && (effects & E_UNKNOWN_C))
		effects = E_OUTPUT | E_FAIL | E_IMPURE;
	refuse_neither_half(b, node, effects);
	if (reads && can_read_at_hit(b, node, effects)) {
		read_at_hit(b, node, effects);
		return;
	}
	if (effects & E_HIT_ONLY)
		refuse(b->h, node,
		       effects & E_BODY_ONLY ? O_UNSUPPORTED : O_MEANING,
		       "%s needs the context of the hit, but %s; compute what it needs from values of the hit, or leave this probe inline",
		       describe(b, node),
		       effects & E_BODY_ONLY ?
			       "also does the body's work, and cannot be split" :
			       "depends on a value that only the body knows");
	if (effects & (E_MEMORY | E_USER))
		read_late(b, node, effects);
	if (reads || (effects & (E_BODY_ONLY | E_TOKENS)))
		facts->level = LATE;
	else if (effects & E_COSTLY)
		facts->level = MIN(facts->level, COSTLY);
	facts->effects |= effects;
	if (effects & E_RAISES)
		b->hoisted = facts->blame;
	if (effects & (E_GLOBAL_WRITE | E_OUTPUT | E_FAIL | E_IMPURE))
		facts->effects |= E_KEEP;
	if (effects & E_FAIL)
		note_failure(b, true);
}

/*
 * Some stock functions do both halves' work in C; the tapset has them in
 * script.
 */
static struct declaration *splittable(struct binder *b, const struct node *call,
				      const struct list *functions)
{
	struct declaration *function =
		functions->count == 1 ? functions->items[0] : NULL;

	if (function && function->file->origin == FROM_STOCK) {
		struct list stand_ins = library_functions(
			b->h->library,
			unit_printf(b->h->unit, STAND_IN "%s", function->name),
			call->kids.count, NULL);

		if (stand_ins.count)
			function = stand_ins.items[0];
	}
	if (!function || summary_of(b->h->library, function)->own.pinned)
		return NULL;
	for (const struct scope *scope = b->scope; scope; scope = scope->caller)
		if (scope->function == function)
			return NULL;
	return function;
}

/* A function is run whole in one half wherever that gives the same values. */
static bool worth_splitting(const struct binder *b, const struct node *call,
			    const struct declaration *function,
			    unsigned int effects)
{
	bool stock = function->file->origin == FROM_STOCK;
	unsigned int reads =
		effects &
		(stock ? E_VOLATILE : E_VOLATILE | E_CLOCK | E_SNAPSHOT);

	if ((effects & E_CLONE) ||
	    (!stock && (effects & (E_TARGET_WRITE | E_UNKNOWN_C))))
		return true;
	if (b->h->eager && !stock && (effects & E_BODY_ONLY) &&
	    !returns_nothing(b->h->library, call))
		return true;
	if (!reads || (effects & (E_TARGET_WRITE | E_UNKNOWN_C)))
		return false;
	if (effects & E_BODY_ONLY)
		return true;
	if (call->facts->level == LATE)
		return !stock || (effects & E_HIT_ONLY);
	if (b->late)
		return !stock || ((effects & E_USER) && (effects & E_HIT_ONLY));
	/* The user's formatting belongs in the worker. */
	return !stock && (effects & E_VOLATILE) &&
	       (effects & (E_COSTLY | E_TOKENS)) &&
	       type_of(b->h->library, call, b->scope->body,
		       b->scope->function) == TYPE_STRING;
}

static unsigned int effects_of_call(struct binder *b, const struct node *call,
				    const struct list *functions)
{
	unsigned int effects = functions->count ? 0 : E_OUTPUT | E_IMPURE;
	struct declaration *function;

	each(function, *functions) {
		const struct summary *summary =
			effects_of(b->h->library, function);

		effects |= summary->effects;
		/*
		 * The handler may go on with the tokens or the match that it
		 * leaves.
		 */
		if (function->file->origin != FROM_STOCK &&
		    (summary->effects & E_TOKENS))
			effects |= E_BODY;
		call->facts->snapshots |= summary->snapshots;
	}
	return effects;
}

static void bind_call(struct binder *b, struct node *call)
{
	struct list functions = callees(b->h->library, call);
	unsigned int effects = effects_of_call(b, call, &functions);
	struct declaration *only =
		functions.count == 1 ? functions.items[0] : NULL;
	struct declaration *function = splittable(b, call, &functions);
	struct facts *facts = call->facts;

	bind_kids(b, call, 0);
	if (only && (effects & E_SNAPSHOT) && snapshot_index(only) >= 0) {
		facts->role = R_SNAPSHOT;
		return;
	}
	if (!facts->callee && function &&
	    worth_splitting(b, call, function, effects)) {
		facts->callee = clone_function(b->h, call, function, b->depth);
		facts->foreign = false;
		function->summary->cloned = true;
	}
	if (facts->callee) {
		facts->snapshots = 0;
		bind_clone(b, call);
		return;
	}
	if ((effects & E_CLONE) &&
	    !(only && (only->summary->own.effects & E_PRINTS_HIT)))
		refuse(b->h, call, O_UNSUPPORTED,
		       "%s must be split between the halves, which a recursive or overloaded function cannot be; move its reads to the caller",
		       describe(b, call));
	facts->pair = only ? pair_for(only) : NULL;
	if (facts->pair)
		effects &= ~(unsigned int)E_TEE;
	for (int i = 0; b->late && i < SNAPSHOT_COUNT; i++)
		if (snapshots[i].clock)
			facts->snapshots &= ~(1U << i);
	facts->late_clock = b->late && (effects & E_CLOCK);
	classify(b, call, effects);
	/* The record holds the raw material; only the body makes text of it. */
	if (facts->pair) {
		facts->level = LATE;
		facts->effects |= E_UNCLEAN;
	}
}

/* The effects of an expression that the half evaluates whole, as it stands. */
static unsigned int effects_whole(struct binder *b, struct node *top,
				  const struct node *node)
{
	unsigned int effects =
		is_at_word(node, "@at_hit") ? 0 : effects_of_node(node);
	const struct variable *variable = node->facts->variable;
	const struct node *child;

	if (node->kind == N_CALL) {
		struct list functions = callees(b->h->library, node);

		effects |= effects_of_call(b, node, &functions);
	} else if (assigned_local(node)) {
		refuse(b->h, node, O_UNSUPPORTED,
		       "an assignment to a local cannot stand inside %s(); put it outside",
		       top->text);
	} else if (written_variable(node)) {
		effects |= E_GLOBAL_WRITE | E_FAIL | E_IMPURE;
	} else if (variable && variable->level == LATE &&
		   !is_at_word(top, "@defined")) {
		refuse(b->h, node, O_MEANING,
		       "'%s' is known only in the body, so %s() cannot use it",
		       node->text, top->text);
	} else if (node->facts->global &&
		   global_of(b->h->library, node->facts->global)->changing) {
		effects |= E_GLOBAL;
	}
	each_kid(child, node)
		effects |= effects_whole(b, top, child);
	return effects;
}

static void bind_whole(struct binder *b, struct node *node)
{
	unsigned int effects = effects_whole(b, node, kid(node, 0));

	if (is_at_word(node, "@defined")) {
		/* Only the probe itself knows its variables and their types. */
		read_at_hit(b, node, E_CONTEXT);
		return;
	}
	if (effects & (E_OUTPUT | E_PRINTS_HIT | E_BODY | E_CLONE))
		refuse(b->h, node, O_UNSUPPORTED,
		       "what stands in %s() runs at the hit, where it cannot print, exit, or use pn() or @late; move that part outside",
		       node->text);
	if (effects & (E_GLOBAL | E_GLOBAL_WRITE))
		refuse(b->h, node, O_MEANING,
		       "what stands in %s() runs at the hit, ahead of the queue, so it cannot use a global that changes; use the global outside",
		       node->text);
	if (is_at_word(node, "@entry") &&
	    (effects & (E_TEE | E_TARGET_WRITE | E_UNKNOWN_C)))
		refuse(b->h, node, effects & E_TEE ? O_UNSUPPORTED : O_MEANING,
		       "@entry() in a deferred probe cannot use backtraces or side effects; use a deferred probe on the entry, and an array");
	if (effects & (E_TARGET_WRITE | E_UNKNOWN_C))
		effects |= E_HIT_ACTION | E_FAIL;
	read_at_hit(b, node, effects | effects_of_node(node));
}

static void bind_late(struct binder *b, struct node *node)
{
	const struct node *operand = kid(node, 0);
	bool late = b->late;

	if (operand->kind == N_TARGET && operand->kids.count &&
	    !operand->address)
		refuse(b->h, operand, O_UNSUPPORTED,
		       "a $variable can be followed only at the hit; write @late(@cast(%s, \"TYPE\")->MEMBER)",
		       operand->text);
	b->late = true;
	bind_kids(b, node, 0);
	b->late = late;
}

/*
 * A cast in a probe takes the probe's module; the body, a function, has none.
 */
static unsigned int effects_in_probe(struct binder *b, const struct node *node,
				     unsigned int effects)
{
	if (!is_target_access(node) || node->module)
		return effects;
	if (node->kind == N_AT_VAR &&
	    !(b->late && !b->h->user_space && strchr(node->text, '@')))
		return effects | E_CONTEXT;
	if (node->kind == N_CAST && b->h->user_space && !b->h->module)
		effects |= E_CONTEXT;
	if (!effects)
		return node->facts->level == LATE || b->late ? 0 : E_CONTEXT;
	return b->h->user_space ? effects | E_USER : effects;
}

void bind_operation(struct binder *b, struct node *node)
{
	unsigned int effects = effects_of_node(node);

	if (node->kind == N_CALL) {
		bind_call(b, node);
	} else if (is_at_word(node, "@late")) {
		bind_late(b, node);
	} else if (is_static_test(node)) {
		/*
		 * It stays as text in both halves, where stap drops the dead
		 * branch.
		 */
	} else if (node->kind == N_OPERATOR &&
		   is_one_of(node->text, "@at_hit @entry @defined")) {
		bind_whole(b, node);
	} else {
		if (node->kind == N_EMBEDDED && strstr(node->text, "STAP_ARG_"))
			refuse(b->h, node, O_UNSUPPORTED,
			       "embedded C that uses the handler's locals cannot be split; pass them to a function");
		bind_kids(b, node, 0);
		/*
		 * printf("%m") reads and prints in one go, so the half does
		 * both.
		 */
		if (node->kind == N_PRINT && (effects & E_OUTPUT) &&
		    (effects & E_MEMORY) && node->facts->level != LATE &&
		    !b->late)
			effects = E_MEMORY | E_FAIL | E_PRINTS_HIT | E_TEE;
		/*
		 * matched() reads what the last match left in this half's
		 * context.
		 */
		if (node->kind == N_BINARY && is_one_of(node->text, "=~ !~") &&
		    b->h->library->uses_matches)
			effects |= E_TOKENS | E_IMPURE;
		classify(b, node, effects_in_probe(b, node, effects));
	}
}
