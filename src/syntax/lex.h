/* SPDX-License-Identifier: GPL-2.0-or-later */
/* From a source's text to the tokens that the parser sees. */
#ifndef DEFERRED_LEX_H
#define DEFERRED_LEX_H

#include "base/unit.h"

/* The tokens as written, with $1 and @1 replaced.  The last is T_END. */
struct list lex(struct unit *unit, const struct source *source);

/* The same with macros expanded and conditionals decided.  May fail(). */
struct list preprocess(struct unit *unit, struct source *source);

/* Decides one comparison in a %( ... %? condition.  May fail(). */
bool condition_holds(struct unit *unit, const struct token *left,
		     const struct token *op, const struct token *right);

static inline bool is_operator(const struct token *token, const char *text)
{
	return token->kind == T_OPERATOR && same(token->text, text);
}

#endif
