/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the files of the IR stage share. */
#ifndef DEFERRED_LOWERING_H
#define DEFERRED_LOWERING_H

#include "ir/ir.h"

/* Where each way out leads from here. */
struct targets {
	struct op *loop, *turn, *function, *fault;
};

struct lowering {
	struct instance *in;
	struct ir *ir;
	struct opening opening;
	struct op *root;
	struct targets targets;
	unsigned int depth;
	bool late;	/* under @late */
	bool tokenizes; /* the user's own code in this handler does */
	/* In a function that was opened for the sake of a late argument. */
	bool late_arguments;
};

/* lower.c */
void lower_operand(struct lowering *l, struct op *op, struct node *node);
void lower_kids(struct lowering *l, struct op *op);
/* The arguments are lowered, and the call has its copy of the function. */
void lower_callee(struct lowering *l, struct op *op);

/* apply.c.  Calls, accesses, prints, operators, globals and embedded C. */
void lower_apply(struct lowering *l, struct op *op);
bool user_tokenizes(const struct instance *in);

/* typing.c */
void infer_types(struct ir *ir);

/* cost.c.  Of node alone, with all that it calls. */
unsigned int cost_of(struct library *library, const struct node *node);
/* With its kids. */
unsigned int cost_of_tree(struct library *library, const struct node *node);

#endif
