/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The declarations at the top level of preprocessed C, as GCC prints it. */
#ifndef DRIVER_ITEMS_H
#define DRIVER_ITEMS_H

#include "ctext.h"

enum item_kind {
	ITEM_OTHER, /* a type, or a declaration that says extern */
	ITEM_PROTOTYPE,
	ITEM_FUNCTION,
	ITEM_VARIABLE,
	ITEM_UNSIZED,  /* a static array whose size is yet to come */
	ITEM_ASSEMBLY, /* or an alias, which also speaks to the assembler */
};

struct item {
	enum item_kind kind;
	const char *start, *end; /* from the end of the item before */
	GArray *names; /* of struct ctoken; only variables have several */
	/* Of const char *, in twos: where each body or "= VALUE" starts and ends. */
	GArray *cuts;
	struct ctoken static_word, inline_word; /* with no length if absent */
	unsigned int size;			/* of its body, in tokens */
	bool is_extern, is_const, is_unsized;
	bool is_kept; /* it is emitted even if nothing names it */
	bool always_inline, noinline;
	bool has_state; /* a static variable in its body */
};

/* Gives an array of struct item, which point into TEXT. */
GArray *items_read(const char *text);

/* As ctoken_at(), but also past the lines that start with #. */
struct ctoken item_token_at(const char *at);

#endif
