// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Sets of doubts.  One holds only the gravest for each enclosing operation, so
 * it is no longer than the code is deep.
 */
#include "split/passes.h"

const struct doubt *doubts_after(struct unit *unit, const struct doubt *list,
				 const struct op *ended)
{
	const struct doubt *rest;
	struct doubt *copy;

	if (!list || list->until == ended)
		return list ? list->next : NULL;
	rest = doubts_after(unit, list->next, ended);
	if (rest == list->next)
		return list;
	copy = NEW(unit, struct doubt);
	*copy = *list;
	copy->next = rest;
	return copy;
}

const struct doubt *with_doubt(struct unit *unit, const struct doubt *list,
			       struct doubt doubt)
{
	struct doubt *added;

	for (const struct doubt *old = list; old; old = old->next)
		if (old->until == doubt.until && old->kind >= doubt.kind)
			return list;
	added = NEW(unit, struct doubt);
	*added = doubt;
	added->next = doubts_after(unit, list, doubt.until);
	return added;
}

const struct doubt *with_doubts(struct unit *unit, const struct doubt *list,
				const struct doubt *more)
{
	const struct doubt *all = list;

	if (!list)
		return more;
	for (; more && more != list; more = more->next)
		all = with_doubt(unit, all, *more);
	return all;
}

const struct doubt *gravest(const struct doubt *list)
{
	const struct doubt *found = list;

	for (; list; list = list->next)
		if (list->kind > found->kind)
			found = list;
	return found;
}
