// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * A module's BTF numbers its types and strings on from the kernel's, and has no mark
 * of which kernel's.  Read after another's, it parses, and names the wrong things.
 * But then names start in mid-string, and references land on the wrong kind of type.
 */
#include "writer.h"

static bool starts_string(const struct btf *btf, guint32 offset)
{
	const char *before = btf__str_by_offset(btf, offset - 1);

	return !offset ||
	       (before && !*before && btf__str_by_offset(btf, offset));
}

/* Void counts. */
static bool is_data(const struct btf *btf, guint32 id)
{
	const struct btf_type *type = btf__type_by_id(btf, id);

	return type && !btf_is_func(type) && !btf_is_var(type) &&
	       !btf_is_datasec(type) && !btf_is_decl_tag(type);
}

static bool members_fit(const struct btf *btf, const struct btf_type *type)
{
	for (guint32 i = 0; i < btf_vlen(type); i++) {
		const struct btf_member *member = btf_members(type) + i;
		gint64 bits = btf_member_bitfield_size(type, i) ?:
				      8 * btf__resolve_size(btf, member->type);

		if (!starts_string(btf, member->name_off) ||
		    !is_data(btf, member->type) ||
		    btf_member_bit_offset(type, i) + bits > 8LL * type->size)
			return false;
	}
	return true;
}

static bool parameters_fit(const struct btf *btf, const struct btf_type *type)
{
	for (guint32 i = 0; i < btf_vlen(type); i++)
		if (!starts_string(btf, btf_params(type)[i].name_off) ||
		    !is_data(btf, btf_params(type)[i].type))
			return false;
	return is_data(btf, type->type);
}

static bool type_fits(const struct btf *btf, const struct btf_type *type)
{
	if (!starts_string(btf, type->name_off))
		return false;
	if (btf_is_func(type))
		return btf__type_by_id(btf, type->type) &&
		       btf_is_func_proto(btf__type_by_id(btf, type->type));
	if (btf_is_func_proto(type))
		return parameters_fit(btf, type);
	if (btf_is_composite(type))
		return members_fit(btf, type);
	if (btf_is_array(type))
		return is_data(btf, btf_array(type)->type);
	if (btf_is_ptr(type) || btf_is_mod(type) || btf_is_typedef(type))
		return is_data(btf, type->type);
	return true;
}

bool fits_its_base(const struct btf *btf)
{
	for (guint32 id = btf__type_cnt(btf__base_btf(btf));
	     id < btf__type_cnt(btf); id++)
		if (!type_fits(btf, btf__type_by_id(btf, id)))
			return false;
	return true;
}
