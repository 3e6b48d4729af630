// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Remembers how the stock unwinder stepped from each address.  Stacks repeat, and
 * to find an address's rule it interprets the CFI, after a linear search if the
 * program has no index.  Only plain rules are kept: a frame address that is a
 * register plus a constant, and registers saved at constant distances from it.
 * Body.
 */
#ifndef DFR_REPLAY_UNWIND_RULES_C
#define DFR_REPLAY_UNWIND_RULES_C

#include <linux/hash.h>

#include "deferred/queue/workers.h"
#include "deferred/record/user_stack.h"
#include "deferred/record/view.h"
#include "mappings.c"

#if defined(STP_NEED_UNWIND_DATA) && defined(DFR_USER_STACKS) && !UNW_PC_FROM_RA
#define DFR_RULE_BITS 12
#define DFR_PLACE_BITS 11

/* In place of a register's distance. */
#define DFR_NOWHERE S16_MIN

struct dfr_unwind_rule {
	const struct _stp_module *module; /* NULL in an empty slot */
	unsigned long address;		  /* from the module's start */
	s32 frame_offset;
	u8 frame_register;
	bool last; /* no frame comes after it */
	bool call_frame;
	u64 changed; /* a bit for each register that the step changes */
	s16 saved[ARRAY_SIZE(reg_info)];
};

/* Where an address of a process lies, while its mappings stay as they are. */
struct dfr_place {
	unsigned long process, version, pc;
	const struct _stp_module
		*module;       /* NULL if it is in none that we know */
	unsigned long address; /* from the module's start */
};

struct dfr_unwind_rules {
	struct dfr_unwind_rule rules[1 << DFR_RULE_BITS];
	struct dfr_place places[1 << DFR_PLACE_BITS];
};

#define DFR_RULES_SIZE sizeof(struct dfr_unwind_rules)

static unsigned long *dfr_register_of(struct unwind_frame_info *info,
				      int number)
{
	return (unsigned long *)info + reg_info[number].offs;
}

static bool dfr_learn_rule(struct dfr_unwind_rule *rule,
			   const struct uw_state *state)
{
	const struct unwind_reg_state *row = &state->reg[state->stackDepth];
	size_t i;

	BUILD_BUG_ON(ARRAY_SIZE(reg_info) > 64);
	rule->changed = 0;
	rule->frame_register = row->cfa.reg;
	rule->frame_offset = row->cfa.off;
	if (row->cfa_is_expr || rule->frame_offset != row->cfa.off)
		return false;
	for (i = 0; i < ARRAY_SIZE(reg_info); i++) {
		const struct unwind_item *item = &row->regs[i];

		if (!reg_info[i].width || item->where == Same)
			continue;
		rule->changed |= i == UNW_SP_IDX ? 0 : BIT_ULL(i);
		if (reg_info[i].width != sizeof(long))
			return false;
		else if (item->where == Nowhere)
			rule->saved[i] = DFR_NOWHERE;
		else if (item->where == Memory &&
			 abs(item->state.off) < S16_MAX)
			rule->saved[i] = item->state.off;
		else
			return false;
	}
	return true;
}

static bool dfr_apply_rule(const struct dfr_unwind_rule *rule,
			   struct unwind_frame_info *info,
			   struct dfr_unwinding *unwinding)
{
	unsigned long frame;
	u64 left, value;

	if (rule->last)
		return false;
	frame = *dfr_register_of(info, rule->frame_register) +
		rule->frame_offset;
	for (left = rule->changed; left; left &= left - 1) {
		size_t i = __ffs64(left);

		value = 0;
		if (rule->saved[i] != DFR_NOWHERE &&
		    dfr_read_stack(unwinding, &value, sizeof(long),
				   frame + rule->saved[i]))
			return false;
		*dfr_register_of(info, i) = value;
	}
	UNW_SP(info) = frame;
	info->call_frame = rule->call_frame;
	return true;
}

static const struct dfr_place *dfr_place_of(const struct dfr_replay *replay,
					    unsigned long pc)
{
	unsigned long process = replay->unwinding->stack->process, start;
	unsigned long version = dfr_mappings_version(replay, process);
	struct dfr_place *place =
		&replay->worker->rules
			 ->places[hash_long(process + pc, DFR_PLACE_BITS)];
	struct _stp_module *module;

	if (version && place->version == version && place->process == process &&
	    place->pc == pc)
		return place;
	*place = (struct dfr_place){ process, version, pc };
	module = _stp_umod_lookup(pc, current, NULL, NULL, NULL, NULL);
	if (module &&
	    !stap_find_vma_map_info_user(current, module, &start, NULL, NULL)) {
		place->module = module;
		place->address = pc - start;
	}
	return place;
}

/* Steps to the caller's frame.  False if there is none. */
static bool dfr_unwind_step(struct context *c, struct dfr_unwinding *unwinding)
{
	struct unwind_frame_info *info = &c->uwcontext_user.info;
	const struct dfr_place *place =
		dfr_place_of(c->dfr_body, UNW_PC(info) - info->call_frame);
	const struct _stp_module *module = place->module;
	struct dfr_unwind_rule *rule;

	if (!module || (unwinding->stack->process & DFR_PROCESS_COMPAT))
		return !unwind(&c->uwcontext_user, 1);
	rule = &c->dfr_body->worker->rules->rules[hash_long(
		(unsigned long)module + place->address, DFR_RULE_BITS)];
	if (rule->module == module && rule->address == place->address)
		return dfr_apply_rule(rule, info, unwinding);

	rule->module = NULL;
	rule->address = place->address;
	rule->last = unwind(&c->uwcontext_user, 1);
	rule->call_frame = info->call_frame;
	/* Either says something of this hit, and not of the address. */
	if (!unwinding->read_failed &&
	    !dfr_mappings_forgotten(c->dfr_body, unwinding->stack->process) &&
	    (rule->last || dfr_learn_rule(rule, &c->uwcontext_user.state)))
		rule->module = module;
	return !rule->last;
}
#else
#define DFR_RULES_SIZE 0
#define dfr_unwind_step(c, unwinding) (!unwind(&(c)->uwcontext_user, 1))
#endif

#endif
