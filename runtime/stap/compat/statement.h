/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Where an error was raised.  Up to SystemTap 5.5 a context holds one place, and
 * since then an array with one for each call under way.  Any context.
 */
#ifndef DFR_COMPAT_STATEMENT_H
#define DFR_COMPAT_STATEMENT_H

#define DFR_STATEMENTS \
	((int)(sizeof_field(struct context, last_stmt) / sizeof(const char *)))

static __always_inline const char **dfr_statements(struct context *c)
{
	return (const char **)&c->last_stmt;
}

/* The innermost, or NULL. */
static __always_inline const char *dfr_last_statement(struct context *c)
{
	int i = DFR_STATEMENTS - 1;

	while (i && !dfr_statements(c)[i])
		i--;
	return dfr_statements(c)[i];
}

/* Makes this the only one. */
static __always_inline void dfr_set_statement(struct context *c,
					      const char *statement)
{
	int i;

	for (i = 0; i < DFR_STATEMENTS; i++)
		dfr_statements(c)[i] = i ? NULL : statement;
}

#endif
