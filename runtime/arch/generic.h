/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What works on any architecture.  x86_64.h explains each name. */
#ifndef DFR_ARCH_GENERIC_H
#define DFR_ARCH_GENERIC_H

static inline bool dfr_arch_mm_loaded(struct mm_struct *mm)
{
	return current->active_mm == mm;
}

static inline unsigned int dfr_arch_cycles_khz(void)
{
	return 0;
}

static inline bool dfr_arch_cycles_trusted(void)
{
	return false;
}

static inline u64 dfr_arch_cycles(void)
{
	return get_cycles();
}

struct dfr_regs {
	struct pt_regs pt;
};

static inline void dfr_arch_save_regs(struct dfr_regs *to,
				      const struct pt_regs *regs)
{
	to->pt = *regs;
}

static inline void dfr_arch_print_regs(struct dfr_regs *regs)
{
	_stp_print_regs(&regs->pt);
}

#endif
