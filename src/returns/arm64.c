// SPDX-License-Identifier: GPL-2.0-or-later
/* The jumps among arm64's instructions. */
#include "instruction.h"

#include <endian.h>
#include <string.h>

/* The first that matches counts. */
static const struct pattern {
	uint32_t mask, value;
	enum flow flow;
	unsigned int lowest, bits; /* of its distance, in instructions */
	bool awkward;
} patterns[] = {
	{ 0xffffffff, 0xd65f03c0, FLOW_RETURN, 0, 0, false },	/* ret */
	{ 0xffff0000, 0xd65f0000, FLOW_RETURN, 0, 0, true },	/* retaa */
	{ 0xfffffc1f, 0xd61f0000, FLOW_COMPUTED, 0, 0, false }, /* br */
	{ 0xfeff0000, 0xd61f0000, FLOW_COMPUTED, 0, 0, true },	/* braa */
	{ 0xfeff0000, 0xd63f0000, FLOW_CALL, 0, 0, false },	/* blr */
	{ 0xfc000000, 0x94000000, FLOW_CALL, 0, 26, false },	/* bl */
	{ 0xfc000000, 0x14000000, FLOW_JUMP, 0, 26, false },	/* b */
	{ 0xff000000, 0x54000000, FLOW_BRANCH, 5, 19, true },	/* b.cond */
	{ 0x7e000000, 0x34000000, FLOW_BRANCH, 5, 19, true },	/* cbz */
	{ 0x7e000000, 0x36000000, FLOW_BRANCH, 5, 14, true },	/* tbz */
	{ 0xffe0001f, 0xd4200000, FLOW_STOP, 0, 0, false },	/* brk */
	{ 0xffff0000, 0x00000000, FLOW_STOP, 0, 0, false },	/* udf */
	{ 0xffffffff, 0xd503201f, FLOW_PADDING, 0, 0, false },	/* nop */
	{ 0, 0, FLOW_ON, 0, 0, false },
};

static bool decode(struct instruction *found, const uint8_t *bytes, size_t room)
{
	const struct pattern *pattern = patterns;
	uint32_t word;

	if (room < sizeof(word))
		return false;
	memcpy(&word, bytes, sizeof(word));
	word = le32toh(word);
	while ((word & pattern->mask) != pattern->value)
		pattern++;
	found->length = sizeof(word);
	found->flow = pattern->flow;
	found->awkward = pattern->awkward;
	if (pattern->bits) {
		uint64_t sign = 1ULL << (pattern->bits - 1);
		uint64_t distance = word >> pattern->lowest & (2 * sign - 1);

		found->target = found->address +
				((distance ^ sign) - sign) * sizeof(word);
	}
	return true;
}

const struct machine machine_arm64 = { decode, 31, 29, 0 };
