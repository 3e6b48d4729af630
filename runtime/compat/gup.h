/* SPDX-License-Identifier: GPL-2.0-or-later */
/* get_user_pages() lost its last argument in Linux 6.5. */
#ifndef DFR_COMPAT_GUP_H
#define DFR_COMPAT_GUP_H

typedef long dfr_gup_fn(unsigned long, unsigned long, unsigned int,
			struct page **);
typedef long dfr_gup_vmas_fn(unsigned long, unsigned long, unsigned int,
			     struct page **, struct vm_area_struct **);

/* Pins one page of current->mm, whose mmap lock the caller holds. */
static inline long dfr_get_user_page(unsigned long address, unsigned int flags,
				     struct page **page)
{
	dfr_gup_fn *plain = _Generic(&get_user_pages, dfr_gup_fn *
				     : get_user_pages, default
				     : NULL);
	dfr_gup_vmas_fn *with_vmas = _Generic(&get_user_pages, dfr_gup_vmas_fn *
					      : get_user_pages, default
					      : NULL);

	BUILD_BUG_ON(!__same_type(get_user_pages, *plain) &&
		     !__same_type(get_user_pages, *with_vmas));
	return plain ? plain(address, 1, flags, page) :
		       with_vmas(address, 1, flags, page, NULL);
}

#endif
