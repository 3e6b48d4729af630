/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The whole script: which of its probes are deferred, and what that changes. */
#ifndef DEFERRED_PROGRAM_H
#define DEFERRED_PROGRAM_H

#include "split/handler.h"

enum wish {
	W_INLINE,
	W_IF_POSSIBLE, /* by --defer-all, or as an interval timer */
	W_REQUESTED,
	W_COUNT
};

/* The points of one probe statement that share a fate. */
struct part {
	const struct declaration *probe;
	struct list points, routes, leaves;
	enum wish wish;
	unsigned int families;
	bool queued; /* a deferred.lost handler: the worker runs it as it is */
	bool deferred;
	struct usage usage, conditions;

	/* Why it is left inline. */
	enum obstacle obstacle;
	const struct token *blame;
	const char *reason;
};

struct program {
	struct unit *unit;
	struct library library;
	struct translation *translation;
	struct list parts;	  /* of the user's probes */
	struct list tapset_parts; /* of tapsets' own probes */
	GHashTable *said;	  /* so that no warning is given twice */
};

/* parts.c.  Both may fail(). */
void find_parts(struct program *p);
void split_parts(struct program *p);
void leave_inline(struct part *part, enum obstacle obstacle,
		  const struct token *blame, const char *reason);

static inline bool runs_inline(const struct part *part)
{
	return !part->deferred && !part->queued &&
	       (part->families & ~(unsigned int)F_SESSION);
}

/* sharing.c */
void check_sharing(struct program *p);

/* messages.c */
void warn_once(struct program *p, const struct token *token, const char *text);
void report_parts(struct program *p);

/* explain.c */
void explain_part(struct program *p, const struct part *part);

/* script.c */
void emit_program(struct program *p);

#endif
