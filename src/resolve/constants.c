// SPDX-License-Identifier: GPL-2.0-or-later
/* Works out the conditions that stap's optimiser would, such as @1 == "-v". */
#include "resolve/instance.h"

static bool is_plain_string(const struct node *node)
{
	return node->kind == N_LITERAL && node->text[0] == '"' &&
	       !strchr(node->text, '\\') &&
	       strchr(node->text + 1, '"') == strrchr(node->text, '"');
}

/* order is as from strcmp().  False if the operator is no comparison. */
static bool compare(const char *sign, int order, int64_t *value)
{
	*value = is_one_of(sign, order < 0  ? "< <= !=" :
				 order == 0 ? "<= >= ==" :
					      "> >= !=");
	return is_one_of(sign, "< <= == != >= >");
}

static bool fold_binary(const struct node *node, int64_t *value)
{
	const struct node *left = sure_kid(node, 0), *right = sure_kid(node, 1);
	int64_t a, b;

	if (is_plain_string(left) && is_plain_string(right))
		return is_one_of(node->text, "== !=") &&
		       compare(node->text, strcmp(left->text, right->text),
			       value);
	if (!fold_constant(left, &a) || !fold_constant(right, &b))
		return false;
	if (compare(node->text, (a > b) - (a < b), value))
		return true;
	*value = a & b;
	return same(node->text, "&");
}

bool fold_constant(const struct node *node, int64_t *value)
{
	char *end;

	switch (node->kind) {
	case N_LITERAL:
		*value = (int64_t)g_ascii_strtoull(node->text, &end, 0);
		return end != node->text && !*end;
	case N_GUARD:
		return fold_constant(sure_kid(node, 0), value);
	case N_UNARY:
		if (!same(node->text, "!") ||
		    !fold_constant(sure_kid(node, 0), value))
			return false;
		*value = !*value;
		return true;
	case N_LOGICAL:
		if (!fold_constant(sure_kid(node, 0), value) ||
		    (!*value == same(node->text, "||") &&
		     !fold_constant(sure_kid(node, 1), value)))
			return false;
		*value = !!*value;
		return true;
	case N_BINARY:
		return fold_binary(node, value);
	default:
		return false;
	}
}
