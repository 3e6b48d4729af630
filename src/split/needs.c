// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Finds the least that the inline half must run: its sites, what they depend
 * on, and the cheap tests that can reject a hit before it costs a record.
 */
#include "split/handler.h"

struct needs {
	struct handler *h;
	bool changed;

	/* Going backwards. */
	bool later; /* the half has work after here, in this region */
	const struct node *loop; /* the innermost in this region */
	unsigned int loops;

	/* Going forwards. */
	bool kept;
	unsigned int keeps, all_keeps;
};

struct clock_reads {
	unsigned int count;
	const struct node *last;
};

static void raise_flag(struct needs *n, bool *flag)
{
	n->changed |= !*flag;
	*flag = true;
}

static void want(struct needs *n, const struct node *node)
{
	raise_flag(n, &node->facts->wanted);
}

static bool want_variable(const struct node *node, void *data)
{
	if (node->facts->variable)
		raise_flag(data, &node->facts->variable->in_half);
	return true;
}

/* stap decides it when it compiles, in the body as in the half. */
static bool is_static_guard(const struct node *node)
{
	if (node->kind == N_GUARD ||
	    (node->kind == N_UNARY && same(node->text, "!")))
		return is_static_guard(kid(node, 0));
	return is_static_test(node);
}

/*
 * Arithmetic on reads is done at the hit: the result is no wider than they are.
 */
static bool is_site(const struct needs *n, const struct node *node)
{
	const struct facts *facts = node->facts;

	if (facts->role == R_READ)
		return true;
	/*
	 * In a loop, the body repeats a test rather than store it for each
	 * turn.
	 */
	if (node->kind == N_GUARD)
		return facts->mirrored && !is_static_guard(node) &&
		       (!n->loops || (facts->effects & E_READ));
	if (!(facts->effects & E_READ) || !is_clean(node) ||
	    facts->level != CHEAP)
		return false;
	if (node->kind == N_TERNARY)
		return type_of(n->h->library, node, facts->scope->body,
			       facts->scope->function) == TYPE_LONG;
	return node->kind == N_UNARY || node->kind == N_BINARY ||
	       node->kind == N_LOGICAL;
}

static bool need(struct needs *n, const struct node *node);

static bool need_kids(struct needs *n, const struct node *node)
{
	bool needed = false;

	for (unsigned int i = node->kids.count; i-- > 0;) {
		if (kid(node, i) && node->facts->wanted)
			want(n, kid(node, i));
		needed |= need(n, kid(node, i));
	}
	return needed;
}

static void need_operands(struct needs *n, const struct node *site)
{
	for (unsigned int i = site->kids.count; i-- > 0;) {
		const struct node *operand = kid(site, i);

		if (is_clean(operand)) {
			walk(operand, want_variable, n);
		} else {
			want(n, operand);
			need(n, operand);
		}
	}
}

static void mirror(struct needs *n, const struct node *guard)
{
	raise_flag(n, &guard->facts->mirrored);
	want(n, guard);
}

static bool need_conditional(struct needs *n, const struct node *node)
{
	const struct node *guard = kid(node, 0);
	bool needed = false;

	for (unsigned int i = node->kids.count; i-- > 0;)
		if (kid(node, i) && node->facts->wanted)
			want(n, kid(node, i));
	needed |= need(n, kid(node, 2));
	needed |= need(n, kid(node, 1));
	if (needed && guard->facts->level != LATE)
		mirror(n, guard);
	needed |= need(n, guard);
	return needed || guard->facts->mirrored;
}

static bool need_loop(struct needs *n, const struct node *loop)
{
	const struct node *outer = n->loop;
	bool captured = !loop->facts->uncaptured;
	bool needed = false;

	n->loop = loop;
	n->loops += captured;
	needed |= need(n, kid(loop, 2));
	needed |= need(n, kid(loop, 3));
	if (captured && (needed || (kid(loop, 1)->facts->effects & E_READ)))
		mirror(n, kid(loop, 1));
	needed |= need(n, kid(loop, 1));
	/*
	 * A condition that assigns may be all that the half wants from the
	 * loop.
	 */
	if (captured && needed)
		mirror(n, kid(loop, 1));
	n->loops -= captured;
	n->loop = outer;
	if (loop->kind == N_FOR)
		needed |= need(n, kid(loop, 0));
	return needed;
}

static bool need_assignment(struct needs *n, const struct node *node,
			    struct variable *variable)
{
	bool runs = node->facts->level != LATE &&
		    (variable->in_half || node->facts->wanted);

	if (runs) {
		raise_flag(n, &variable->in_half);
		if (kid(node, 1))
			want(n, kid(node, 1));
		n->later = true;
	}
	return need(n, kid(node, 1)) || runs;
}

static bool need_clone(struct needs *n, const struct node *call)
{
	struct scope *scope = call->facts->callee;
	const struct node *loop = n->loop;
	bool later = n->later, needed;

	if (call->facts->wanted)
		raise_flag(n, &scope->result_in_half);
	n->later = false;
	n->loop = NULL;
	needed = need(n, scope->body) || call->facts->wanted;
	n->loop = loop;
	n->later = later || needed;
	for (unsigned int i = call->kids.count; i-- > 0;) {
		const struct variable *parameter = scope->variables.items[i];

		if (parameter->in_half && kid(call, i)->facts->level != LATE)
			want(n, kid(call, i));
		needed |= need(n, kid(call, i));
	}
	return needed;
}

/* A jump matters to the half if it skips something that the half does. */
static bool need_jump(struct needs *n, const struct node *jump)
{
	bool skips = n->loop && kid(n->loop, 1)->facts->mirrored;

	if (jump->kind == N_NEXT || jump->kind == N_RETURN ||
	    jump->facts->leaves)
		skips |= n->later;
	if (jump->kind == N_RETURN && jump->facts->scope->result_in_half) {
		if (kid(jump, 0))
			want(n, kid(jump, 0));
		skips = n->later = true;
	}
	return need(n, kid(jump, 0)) || skips;
}

static bool need_here(struct needs *n, const struct node *node)
{
	struct facts *facts = node->facts;

	facts->site = is_site(n, node);
	if (facts->site) {
		n->later = true;
		need_operands(n, node);
		return true;
	}
	if (is_conditional(node))
		return need_conditional(n, node);
	if (node->kind == N_FOR || node->kind == N_FOREACH)
		return need_loop(n, node);
	if (node->kind >= N_RETURN)
		return need_jump(n, node);
	if (assigned_local(node))
		return need_assignment(n, node, assigned_local(node));
	if (facts->callee)
		return need_clone(n, node);
	if (facts->variable && facts->wanted)
		raise_flag(n, &facts->variable->in_half);
	if (facts->role == R_LATE && facts->prefetch) {
		want(n, kid(node, 0));
		n->later = true;
		need_kids(n, node);
		return true;
	}
	return need_kids(n, node);
}

/* Backwards, as a value is wanted by what comes after it. */
static bool need(struct needs *n, const struct node *node)
{
	const struct node *loop = n->loop;
	bool later = n->later;

	if (!node)
		return false;
	if (node->facts->region) {
		n->later = false;
		n->loop = NULL;
	}
	if (need_here(n, node))
		raise_flag(n, &node->facts->needed);
	n->later |= later || node->facts->keep_before;
	n->loop = loop;
	return node->facts->needed || node->facts->keep_before;
}

static void keep_before(struct needs *n, const struct node *statement)
{
	statement->facts->keep_before = true;
	n->kept = true;
	n->keeps++;
}

static void find_keeps(struct needs *n, const struct node *node, bool exposed);

/*
 * Before the first keep, a branch that neither keeps nor leads to a keep is one
 * that no record comes from, so the body need not be told of the test.
 */
static void find_filter(struct needs *n, const struct node *node, bool exposed)
{
	const struct node *guard = kid(node, 0);
	unsigned int keeps[3] = { n->keeps };
	bool dead[3] = { false }, kept = true;

	mirror(n, guard);
	for (unsigned int i = 1; i <= 2; i++) {
		const struct node *branch = kid(node, i);

		n->kept = false;
		find_keeps(n, branch, exposed);
		keeps[i] = n->keeps;
		dead[i] = branch && !branch->facts->falls;
		kept &= n->kept || dead[i];
	}
	n->kept = kept;
	node->facts->implied = 0;
	for (int i = 1; i <= 2; i++) {
		if (keeps[i] != keeps[i - 1] ||
		    (!dead[i] && keeps[2] != n->all_keeps))
			continue;
		guard->facts->rejects = i;
		if (exposed && !keeps[0] && is_clean(guard))
			node->facts->implied = 3 - i;
	}
	/* Nothing in it is left for the body. */
	if (exposed && !keeps[2] && is_clean(node))
		node->facts->implied = 3;
}

static bool can_filter(const struct node *node)
{
	const struct facts *guard = kid(node, 0)->facts;

	if ((guard->effects & E_KEEP) && (guard->effects & E_UNCLEAN))
		return false;
	return guard->level == CHEAP ||
	       (guard->level == COSTLY && guard->mirrored);
}

static bool arguments_keep(const struct node *call)
{
	const struct node *argument;

	each_kid(argument, call)
		if (argument->facts->effects & E_KEEP)
			return true;
	return false;
}

/* Marks the first statement on each way at which the hit needs its body. */
static void find_keeps(struct needs *n, const struct node *node, bool exposed)
{
	const struct node *child;
	bool kept;

	if (!node || n->kept || !(node->facts->effects & (E_KEEP | E_JUMP)))
		return;
	child = kid(node, 0);
	if (node->facts->region) {
		keep_before(n, node);
	} else if (node->kind == N_BLOCK) {
		each_kid(child, node)
			find_keeps(n, child, exposed);
	} else if (node->kind == N_IF && can_filter(node)) {
		find_filter(n, node, exposed);
	} else if (node->kind == N_TRY && !child->facts->region) {
		find_keeps(n, child, false);
		kept = n->kept || !child->facts->falls;
		n->kept = false;
		find_keeps(n, kid(node, 2), false);
		n->kept = kept && (n->kept || !kid(node, 2)->facts->falls);
	} else if (node->kind == N_STATEMENT && child->facts->callee &&
		   !arguments_keep(child)) {
		const struct node *body = child->facts->callee->body;

		find_keeps(n, body, false);
		n->kept &= !(body->facts->effects & E_RETURN);
	} else if (node->kind < N_RETURN || (node->facts->effects & E_KEEP)) {
		keep_before(n, node);
	}
}

static void settle_needs(struct handler *h)
{
	struct needs n;

	do {
		n = (struct needs){ .h = h };
		need(&n, h->scope->body);
	} while (n.changed);
}

static bool list_clock_reads(const struct node *node, void *data)
{
	struct clock_reads *reads = data;

	if ((node->facts->site || node->facts->late_clock) &&
	    (node->facts->effects & E_CLOCK)) {
		reads->count++;
		reads->last = node;
	}
	return !node->facts->site || !is_clean(node);
}

/*
 * A handler's only look at the clock, if the half has no use for it, becomes a
 * field that is filled when the hit is kept.  That saves two calls of
 * functions.
 */
static void leave_clock_to_keep(struct handler *h)
{
	struct clock_reads reads = { 0 };
	struct facts *facts;

	walk(h->scope->body, list_clock_reads, &reads);
	if (reads.count != 1 || reads.last->kind != N_CALL ||
	    reads.last->kids.count)
		return;
	facts = reads.last->facts;
	if (!facts->site || facts->wanted || facts->foreign ||
	    (facts->effects & (E_VOLATILE | E_FAIL | E_IMPURE)) ||
	    !g_str_has_prefix(reads.last->text, "gettimeofday_"))
		return;
	facts->site = facts->needed = false;
	facts->role = same(reads.last->text, "gettimeofday_ns") ? R_SNAPSHOT :
								  R_PLAIN;
}

void find_needs(struct handler *h)
{
	const struct node *body = h->scope->body;
	struct needs n = { .h = h };

	settle_needs(h);
	/* The second pass knows how many keeps there are in all. */
	for (int pass = 0; pass < 2; pass++) {
		n = (struct needs){ .h = h,
				    .all_keeps = pass ? n.keeps : G_MAXUINT };
		find_keeps(&n, body, true);
	}
	settle_needs(h);
	leave_clock_to_keep(h);
	h->keeps = n.keeps;
}
