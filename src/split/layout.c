// SPDX-License-Identifier: GPL-2.0-or-later
/* Finds which values the body uses, and gives each its place in the record. */
#include "split/handler.h"

struct layout {
	struct handler *h;
	bool changed;
	unsigned int ids, loop;
	const struct node *late_clock;
};

static void use(struct layout *l, const struct node *node);

static void use_operands(struct layout *l, const struct node *site)
{
	const struct node *operand;

	each_kid(operand, site)
		if (!is_clean(operand))
			use(l, operand);
}

/* An address that only the half follows need not travel, but its fault must. */
static void use_statement(struct layout *l, const struct node *expression)
{
	const struct variable *variable = assigned_local(expression);
	const struct node *rest = expression;

	expression->facts->dropped = variable && !variable->in_body &&
				     !(effects_of_node(expression) & E_FAIL);
	if (expression->facts->dropped)
		rest = kid(expression, 1);
	if (!rest)
		return;
	if (rest->facts->site)
		use_operands(l, rest);
	else if (rest == expression ||
		 (rest->facts->effects & (E_KEEP | E_READ | E_UNCLEAN)))
		use(l, rest);
}

/* Backwards, as a value is used by what comes after it. */
static void use(struct layout *l, const struct node *node)
{
	struct facts *facts;

	if (!node)
		return;
	facts = node->facts;
	facts->used = true;
	if (facts->site) {
		use_operands(l, node);
		return;
	}
	if (facts->implied) {
		use(l, kid(node, (unsigned int)facts->implied));
		return;
	}
	if (node->kind == N_STATEMENT) {
		use_statement(l, kid(node, 0));
		return;
	}
	if (facts->variable && !facts->variable->in_body)
		l->changed = facts->variable->in_body = true;
	if (facts->late_clock)
		l->late_clock = node;
	l->h->snapshots |= facts->snapshots;
	if (facts->role != R_SNAPSHOT)
		l->h->bound |= facts->snapshots;
	l->h->holds_mm |= facts->role == R_LATE && (facts->effects & E_USER);
	l->h->has_tape |= facts->role == R_LATE && facts->prefetch;
	if (facts->callee)
		use(l, facts->callee->body);
	for (unsigned int i = node->kids.count; i-- > 0;)
		if (i || !assigned_local(node) || reads_its_target(node))
			use(l, kid(node, i));
}

static unsigned int width_of(const struct node *node)
{
	guint64 value;

	switch (node->kind) {
	case N_LITERAL:
		value = g_ascii_strtoull(node->text, NULL, 0);
		return value >> 32 ? 8 : value >> 16 ? 4 : value >> 8 ? 2 : 1;
	case N_GUARD:
	case N_LOGICAL:
		return 1;
	case N_TERNARY: {
		unsigned int first = width_of(kid(node, 1));
		unsigned int second = width_of(kid(node, 2));

		return MAX(first, second);
	}
	case N_UNARY:
	case N_BINARY:
		if (is_one_of(node->text, "& | ^")) {
			unsigned int left = width_of(kid(node, 0));
			unsigned int right = width_of(kid(node, 1));

			return same(node->text, "&") ? MIN(left, right) :
						       MAX(left, right);
		}
		return is_one_of(node->text, "! == != < > <= >=") ? 1 : 8;
	default:
		if (is_at_word(node, "@at_hit"))
			return width_of(kid(node, 0));
		return is_at_word(node, "@defined") ? 1 : 8;
	}
}

static unsigned int new_id(struct layout *l, const struct node *node)
{
	if (l->ids == MAX_SITES)
		refuse(l->h, node, O_UNSUPPORTED,
		       "the record is too large: a handler may read %d values at the hit",
		       MAX_SITES);
	return ++l->ids;
}

static unsigned int new_field(struct layout *l, const struct node *node,
			      unsigned int width)
{
	struct handler *h = l->h;

	h->size += width;
	if (h->size > MAX_FIXED_BYTES)
		refuse(h, node, O_UNSUPPORTED,
		       "the record is too large: its numbers may take %d bytes; read fewer values, or narrow them with & 0xffffffff",
		       MAX_FIXED_BYTES);
	return h->size - width;
}

static void place_site(struct layout *l, const struct node *node)
{
	struct facts *facts = node->facts;
	bool prints = facts->role == R_READ && (facts->effects & E_PRINTS_HIT);

	facts->id = new_id(l, node);
	facts->loop = l->loop;
	facts->type = prints ? TYPE_NONE :
			       type_of(l->h->library, node, facts->scope->body,
				       facts->scope->function);
	if (!facts->type && !prints && (facts->used || facts->wanted))
		refuse(l->h, node, O_UNSUPPORTED,
		       "cannot tell whether this value is a number or a string; add :long or :string to the function that gives it");
	facts->used |= prints;
	if (!facts->used)
		return;
	if (facts->type == TYPE_LONG && !facts->pair)
		facts->width = width_of(node);
	if (facts->width && !l->loop)
		facts->offset = new_field(l, node, facts->width);
	else
		l->h->has_tape = true;
}

/* Numbers the sites in the order in which the half runs them. */
static void place(struct layout *l, const struct node *node)
{
	const struct node *child;
	struct facts *facts;

	if (!node)
		return;
	facts = node->facts;
	if (node->kind == N_FOR || node->kind == N_FOREACH) {
		unsigned int outer = l->loop;

		place(l, kid(node, 0));
		facts->loop = outer;
		if (kid(node, 1)->facts->mirrored && !facts->uncaptured)
			l->loop = facts->id = new_id(l, node);
		place(l, kid(node, 1));
		place(l, kid(node, 3));
		place(l, kid(node, 2));
		l->loop = outer;
		/* A loop with no site in it needs no marks. */
		if (facts->id == l->ids)
			facts->id = 0;
		l->h->has_tape |= facts->id != 0;
	} else {
		each_kid(child, node)
			if (!facts->site || !is_clean(child))
				place(l, child);
		if (facts->site)
			place_site(l, node);
		else if (facts->callee)
			place(l, facts->callee->body);
	}
	facts->last_id = l->ids;
	if (facts->needed && (facts->region || node->kind == N_TRY ||
			      (facts->effects & E_HIT_ACTION)))
		l->h->plain = false;
}

void lay_out(struct handler *h)
{
	const struct node *body = h->scope->body;
	struct layout l = { .h = h };

	do {
		l.changed = false;
		if (h->keeps)
			use(&l, body);
	} while (l.changed);
	for (int i = 0; i < SNAPSHOT_COUNT && l.late_clock; i++)
		if (snapshots[i].clock && (h->bound & (1U << i)))
			refuse(h, l.late_clock, O_UNSUPPORTED,
			       "the time cannot be read late in a handler where a tapset function needs the time of the hit; use deferred_lag_ns()");
	if (h->holds_mm)
		new_field(&l, body, sizeof(uint64_t));
	for (int i = 0; i < SNAPSHOT_COUNT; i++)
		if (h->snapshots & (1U << i))
			h->snapshot_offsets[i] =
				new_field(&l, body, snapshots[i].width);
	h->plain = true;
	place(&l, body);
	h->plain &= !h->has_tape;
	h->size = (h->size + 3) & ~3U;
}
