/* SPDX-License-Identifier: GPL-2.0-or-later */
/* From the tree back to script text, remembering where each token came from. */
#ifndef DEFERRED_PRINT_H
#define DEFERRED_PRINT_H

#include "syntax/ast.h"

struct mark {
	size_t offset;
	const struct token *token;
};

struct text {
	struct unit *unit;
	char *bytes; /* ends in a NUL */
	size_t length, capacity;
	struct list marks; /* by offset */
	/* May print a node in its own way, and then returns true. */
	bool (*hook)(struct text *text, const struct node *node);
	void *hook_data;
};

struct text *text_new(struct unit *unit);
void put(struct text *text, const char *string);
void putf(struct text *text, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* Messages about what is put next should point at token. */
void mark(struct text *text, const struct token *token);
void put_text(struct text *text, const struct text *more);

void print_node(struct text *text, const struct node *node);
/* Does not offer node itself to the hook. */
void print_plain(struct text *text, const struct node *node);
void print_braced(struct text *text, const struct node *statement);
void print_point_name(struct text *text, const struct point *point);
/* Its '?', '!' and condition. */
void print_point_suffix(struct text *text, const struct point *point);
void print_declaration(struct text *text,
		       const struct declaration *declaration);

const char *node_to_string(struct unit *unit, const struct node *node);
const char *point_to_string(struct unit *unit, const struct point *point);

#endif
