/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The user's scripts, wherever stap would have read them from. */
#ifndef DRIVER_SCRIPTS_H
#define DRIVER_SCRIPTS_H

#include "stock.h"
#include "translate.h"

struct scripts {
	GArray *texts;	    /* of struct script_text */
	bool first_is_file; /* the first operand names it, and is not $1 */
	enum {
		SCRIPT_REREADABLE,
		SCRIPT_DRAINED, /* it came through a pipe, now empty */
		SCRIPT_TYPED,	/* it came from the terminal, as `-` */
	} origin;
};

/* Gives false, quietly, if there is no script or stap will find fault. */
bool scripts_read(struct scripts *scripts, const struct options *options,
		  const struct stock *stock);

/* Stands a script in for -l POINTS.  stap never sees it. */
void scripts_add_listing(struct scripts *scripts, const char *points);

/* Gives $1, $2, ... */
char **scripts_arguments(const struct scripts *scripts,
			 const struct options *options);

/* Lets stap read a script that we have already consumed. */
bool scripts_give_back(const struct scripts *scripts, struct options *options);

/* Makes the file PATH stand for all of the scripts. */
void scripts_replace(const struct scripts *scripts, struct options *options,
		     const char *path);

/* Lets stap read once more a script that was drained and given back. */
void scripts_rewind(const struct options *options);

void scripts_clear(struct scripts *scripts);

#endif
