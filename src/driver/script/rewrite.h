/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Asks the translator, and puts its result where stap will read it. */
#ifndef DRIVER_REWRITE_H
#define DRIVER_REWRITE_H

#include "driver/cli/command.h"
#include "driver/host/workspace.h"
#include "driver/kernel/platform.h"
#include "script.h"

/*
 * Surveys SCRIPTS, translates them if they need it, and prints the messages.  Gives
 * NULL if they are refused.
 */
struct script *rewrite_translate(const struct scripts *scripts,
				 const struct options *options,
				 const struct platform *platform,
				 struct workspace *workspace);

/* For a run with no script.  Under -l, it adds one that stands for the listing. */
struct script *rewrite_survey_listing(struct scripts *scripts,
				      const struct options *options,
				      const struct platform *platform);

void rewrite_free(struct script *script);

typedef struct script script_t;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(script_t, rewrite_free)

/* Puts a rewritten script in place of the user's. */
bool rewrite_install(struct command *command, const struct platform *platform,
		     const struct script *script, struct workspace *workspace);

/* Lets -l and -L take a probe point as it stands in a deferred probe. */
void rewrite_listing(struct options *options);

#endif
