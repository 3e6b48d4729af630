/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A compile test for a function whose arguments differ between releases. */
#ifndef DFR_COMPAT_SIGNATURE_H
#define DFR_COMPAT_SIGNATURE_H

/* The function's address if it has this type, or else NULL. */
#define DFR_IF_TYPE(function, type) \
	_Generic(&function, type * : function, default : NULL)

#endif
