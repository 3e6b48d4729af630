// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Prints the inline half.  Sites, assignments and calls of split functions
 * become statements, in the order in which the handler would have evaluated
 * them, and leave their values in temporaries if the half has further use for
 * them.
 */
#include "split/emit.h"

struct half {
	struct emitter *e;
	const struct handler *h;
	struct text *text;
	unsigned int number, body, temporaries;
};

static void run(struct half *half, const struct node *node);

static bool print_hook(struct text *text, const struct node *node)
{
	const struct half *half = text->hook_data;

	if (!node->facts->temporary)
		return print_common(half->e, text, node);
	mark(text, node->token);
	putf(text, P "t%u", node->facts->temporary);
	return true;
}

static struct text *new_text(struct half *half)
{
	struct text *text = text_new(half->e->unit);

	text->hook = print_hook;
	text->hook_data = half;
	return text;
}

/* Begins "temporary = ", for the caller to finish. */
static unsigned int begin_temporary(struct half *half)
{
	putf(half->text, P "t%u = ", ++half->temporaries);
	return half->temporaries;
}

static void spill(struct half *half, const struct node *node)
{
	unsigned int temporary;

	if (node->facts->temporary)
		return;
	temporary = begin_temporary(half);
	print_node(half->text, node);
	put(half->text, ";\n");
	node->facts->temporary = temporary;
}

/* An operand keeps its value even if a later one assigns to its variable. */
static void run_operands(struct half *half, const struct node *node)
{
	unsigned int last_unclean = 0;
	const struct node *operand;

	each_kid(operand, node)
		if (!is_clean(operand))
			last_unclean = operand_index;
	each_kid(operand, node) {
		if (!node->facts->site || !is_clean(operand))
			run(half, operand);
		if (operand_index < last_unclean &&
		    (node->facts->site || operand->facts->wanted) &&
		    operand->kind != N_LITERAL && operand->kind != N_MEMBER &&
		    operand->kind != N_SUBSCRIPT && !operand->facts->global)
			spill(half, operand);
	}
}

static void begin_put(struct half *half, const struct node *site)
{
	const struct facts *facts = site->facts;

	mark(half->text, site->token);
	if (!facts->used)
		putf(half->text, P "put_nothing(%u, ", facts->id);
	else if (facts->type == TYPE_STRING)
		putf(half->text, P "put_string(%u, ", facts->id);
	else if (facts->loop)
		putf(half->text, P "put_long(%u, %u, ", facts->id,
		     facts->width);
	else
		putf(half->text, P "put_%u(%u, %u, ", facts->width, facts->id,
		     facts->offset);
}

static void evaluate_with_tee(struct half *half, const struct node *node)
{
	put(half->text, P "tee_begin();\n");
	spill(half, node);
	put(half->text, P "tee_end();\n");
}

static void run_site(struct half *half, const struct node *node)
{
	const struct facts *facts = node->facts;
	struct text *text = half->text;
	bool tee = facts->effects & E_TEE;

	run_operands(half, node);
	if (facts->pair) {
		mark(text, node->token);
		putf(text, P "%s(%u);\n", facts->pair->at_hit, facts->id);
		return;
	}
	if (!facts->type) {
		put(text, tee ? P "tee_begin();\n" : "");
		print_node(text, node);
		put(text, ";\n");
		if (facts->used)
			putf(text, P "put_printed(%u);\n", facts->id);
		else
			putf(text, "%s" P "put_nothing(%u, 0);\n",
			     tee ? P "tee_end();\n" : "", facts->id);
		return;
	}
	if (tee)
		evaluate_with_tee(half, node);
	else if (facts->wanted)
		spill(half, node);
	if (!facts->used && !(facts->effects & (E_FAIL | E_IMPURE)))
		return;
	/*
	 * Passing an unused value keeps stap from removing the read, and its
	 * fault.
	 */
	begin_put(half, node);
	put(text, !facts->used && facts->type == TYPE_STRING ? "\"\" == " : "");
	print_node(text, node);
	put(text, ");\n");
}

/* Prints "if (...) {", with what must come before it. */
static void open_test(struct half *half, const struct node *guard)
{
	run_operands(half, guard);
	if (guard->facts->site && (guard->facts->effects & E_TEE) &&
	    is_clean(guard))
		evaluate_with_tee(half, kid(guard, 0));
	put(half->text, "if (");
	print_node(half->text, guard);
	put(half->text, ") {\n");
}

static void put_outcome(struct half *half, const struct node *guard,
			bool outcome)
{
	if (!guard->facts->site || !guard->facts->used)
		return;
	begin_put(half, guard);
	putf(half->text, "%d);\n", outcome);
}

static void run_branch(struct half *half, const struct node *node, bool outcome,
		       unsigned int temporary)
{
	const struct node *branch = kid(node, outcome ? 1 : 2);
	struct text *text = half->text;

	if (node->kind == N_LOGICAL)
		branch =
			outcome == same(node->text, "&&") ? kid(node, 1) : NULL;
	put_outcome(half, kid(node, 0), outcome);
	run(half, branch);
	if (!temporary)
		return;
	putf(text, P "t%u = ", temporary);
	if (branch) {
		put(text, node->kind == N_LOGICAL ? "0 != " : "");
		print_node(text, branch);
	} else {
		putf(text, "%d", outcome);
	}
	put(text, ";\n");
}

static void run_conditional(struct half *half, const struct node *node)
{
	unsigned int temporary = node->facts->wanted ? ++half->temporaries : 0;

	open_test(half, kid(node, 0));
	run_branch(half, node, true, temporary);
	put(half->text, "} else {\n");
	run_branch(half, node, false, temporary);
	put(half->text, "}\n");
	node->facts->temporary = temporary;
}

/*
 * The step moves to the top, where "continue" reaches it and it can be
 * statements.
 */
static void run_loop(struct half *half, const struct node *loop)
{
	const struct node *guard = kid(loop, 1);
	struct text *text = half->text;
	unsigned int again;

	if (loop->kind == N_FOR)
		run(half, kid(loop, 0));
	if (loop->facts->uncaptured || !guard->facts->mirrored) {
		run(half, guard);
		run(half, kid(loop, 3));
		run(half, kid(loop, 2));
		return;
	}
	again = ++half->temporaries;
	mark(text, loop->token);
	putf(text, "for (" P "t%u = 0; ; " P "t%u = 1) {\nif (" P "t%u) {\n",
	     again, again, again);
	run(half, kid(loop, 2));
	put(text, "}\n");
	if (loop->facts->id)
		putf(text, P "put_turn(%u);\n", loop->facts->id);
	open_test(half, guard);
	put_outcome(half, guard, true);
	put(text, "} else {\n");
	put_outcome(half, guard, false);
	put(text, "break;\n}\n");
	run(half, kid(loop, 3));
	put(text, "}\n");
}

static void run_try(struct half *half, const struct node *node)
{
	const struct node *block = kid(node, 0), *variable = kid(node, 1);

	if (block->facts->region) {
		run(half, block);
		run(half, kid(node, 2));
		return;
	}
	put(half->text, "try {\n");
	run(half, block);
	putf(half->text,
	     "} catch (" P "fault) {\n" P "caught(%u, " P "fault);\n",
	     block->facts->last_id);
	if (variable && variable->facts->variable->in_half)
		putf(half->text, "%s = " P "fault;\n",
		     variable->facts->variable->name);
	run(half, kid(node, 2));
	put(half->text, "}\n");
}

static void run_jump(struct half *half, const struct node *jump)
{
	run(half, kid(jump, 0));
	if (jump->facts->leaves) {
		put(half->text, P "leave();\n");
	} else if (jump->kind == N_RETURN &&
		   !jump->facts->scope->result_in_half) {
		put(half->text, "return;\n");
	} else {
		print_node(half->text, jump);
	}
}

static bool is_passed(const struct node *call, unsigned int index)
{
	const struct variable *parameter =
		call->facts->callee->variables.items[index];

	return parameter->in_half && kid(call, index)->facts->level != LATE;
}

static void define_clone(struct half *half, const struct node *call,
			 const char *name)
{
	const struct scope *scope = call->facts->callee;
	struct text *outer = half->text;
	const char *comma = "";

	half->text = new_text(half);
	putf(half->text, "function %s(", name);
	for (unsigned int i = 0; i < call->kids.count; i++) {
		if (!is_passed(call, i))
			continue;
		putf(half->text, "%s%s", comma,
		     ((struct variable *)scope->variables.items[i])->name);
		comma = ", ";
	}
	put(half->text, ") {\n");
	run(half, scope->body);
	put(half->text, "}\n");
	put_text(half->e->script, half->text);
	half->text = outer;
}

static void run_clone(struct half *half, const struct node *call)
{
	const struct scope *scope = call->facts->callee;
	const char *name =
		unit_printf(half->e->unit, P "h%u_%u_%s", half->number,
			    scope->number, scope->function->name);
	const struct facts *body = scope->body->facts;
	unsigned int temporary = 0;
	const char *comma = "";

	run_operands(half, call);
	if (!body->needed && !body->keep_before && !call->facts->wanted)
		return;
	define_clone(half, call, name);
	if (call->facts->wanted)
		temporary = begin_temporary(half);
	mark(half->text, call->token);
	putf(half->text, "%s(", name);
	for (unsigned int i = 0; i < call->kids.count; i++) {
		if (!is_passed(call, i))
			continue;
		put(half->text, comma);
		print_node(half->text, kid(call, i));
		comma = ", ";
	}
	put(half->text, ");\n");
	call->facts->temporary = temporary;
}

static void run_assignment(struct half *half, const struct node *node)
{
	run(half, kid(node, 1));
	if (node->facts->level == LATE || !assigned_local(node)->in_half)
		return;
	if (node->facts->wanted) {
		spill(half, node);
		return;
	}
	print_node(half->text, node);
	put(half->text, node->kind == N_DELETE ? "" : ";\n");
}

static void run_prefetch(struct half *half, const struct node *read)
{
	const struct facts *facts = read->facts;
	enum type type = type_of(half->h->library, read, facts->scope->body,
				 facts->scope->function);

	putf(half->text, P "prefetch(%d, ",
	     read->kind != N_CALL || type != TYPE_LONG);
	print_node(half->text, kid(read, 0));
	put(half->text, ");\n");
}

static void run_here(struct half *half, const struct node *node)
{
	const struct facts *facts = node->facts;

	if (facts->site)
		run_site(half, node);
	else if (is_conditional(node) && kid(node, 0)->facts->mirrored)
		run_conditional(half, node);
	else if (node->kind == N_FOR || node->kind == N_FOREACH)
		run_loop(half, node);
	else if (node->kind == N_TRY)
		run_try(half, node);
	else if (node->kind >= N_RETURN)
		run_jump(half, node);
	else if (assigned_local(node))
		run_assignment(half, node);
	else if (facts->callee)
		run_clone(half, node);
	else
		run_operands(half, node);
	if (facts->role == R_LATE && facts->prefetch)
		run_prefetch(half, node);
}

static void run_region(struct half *half, const struct node *node)
{
	const struct facts *facts = node->facts;
	unsigned int first = half->temporaries + 1;
	const struct variable *variable;

	half->temporaries += facts->saved.count;
	each(variable, facts->saved)
		if (variable->in_half)
			putf(half->text, P "t%u = %s;\n",
			     first + variable_index, variable->name);
	put(half->text, "try {\n");
	run_here(half, node);
	putf(half->text,
	     "} catch (" P "fault) {\n" P "region_failed(%u, " P "fault);\n}\n",
	     facts->last_id);
	each(variable, facts->saved)
		if (variable->in_half)
			putf(half->text, "%s = " P "t%u;\n", variable->name,
			     first + variable_index);
}

static void run(struct half *half, const struct node *node)
{
	if (!node)
		return;
	if (node->facts->keep_before)
		putf(half->text, P "keep_%u();\n", half->body);
	if (!node->facts->needed)
		return;
	if (node->facts->region)
		run_region(half, node);
	else
		run_here(half, node);
}

struct text *print_half(struct emitter *e, const struct handler *h,
			unsigned int body)
{
	struct half half = {
		.e = e, .h = h, .number = ++e->half_count, .body = body
	};

	half.text = new_text(&half);
	putf(half.text, "{\n" P "hit(%u);\n", h->size);
	run(&half, h->scope->body);
	/*
	 * Without this the record is still queued, but by slower, general code.
	 */
	if (h->keeps && h->scope->body->facts->falls && !h->holds_mm &&
	    h->leaf->families != F_TIMER)
		putf(half.text, P "submit_%u();\n", body);
	put(half.text, "}\n");
	half.text->hook = NULL;
	return half.text;
}
