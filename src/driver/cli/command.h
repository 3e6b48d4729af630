/* SPDX-License-Identifier: GPL-2.0-or-later */
/* How the real stap will be started.  It is the one thing that the steps add to. */
#ifndef DRIVER_COMMAND_H
#define DRIVER_COMMAND_H

#include "options.h"

struct command {
	struct options options;
	GStrvBuilder *extra; /* words for stap that no step looks at again */
	char **env;
	GHashTable *renames; /* our paths in stap's messages, to the user's */
};

/* Clear it even if this fails. */
bool command_parse(struct command *command, int argc, char **argv);
void command_clear(struct command *command);

void command_add(struct command *command, const char *word);
void command_setenv(struct command *command, const char *name,
		    const char *value);

/* MORE ends with NULL, or is NULL.  Its words follow all other options. */
char **command_words(const struct command *command, const char *program,
		     const char *const *more);

#endif
