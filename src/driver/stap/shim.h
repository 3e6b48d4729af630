/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * stap runs whatever SYSTEMTAP_STAPRUN names.  We name ourselves, so as to
 * undo, for staprun and `-c CMD`, what was set up for stap's sake alone.
 */
#ifndef DRIVER_SHIM_H
#define DRIVER_SHIM_H

#include "driver/host/workspace.h"

struct shim {
	char *path;	 /* a link to us, named staprun */
	int real_stderr; /* these two are for stap to pass down */
	int its_end;
	int our_end; /* readable when the shim waits for stap's messages */
};

/* What we tell staprun, beyond what stap does. */
struct additions {
	GPtrArray *
		options; /* these go before the module, and so override stap's */
	GPtrArray *parameters; /* and these last */
};

struct additions additions_new(void);
void additions_add(struct additions *additions, const char *option,
		   const char *value);
/* Gives all of staprun's words, from those of stap. */
char **additions_apply(const struct additions *additions, char **words);
void additions_clear(struct additions *additions);

/*
 * Sets the shim up, in the workspace and in stap's environment ENV.  It will
 * save its arguments for shim_saved_arguments(), and then run STAPRUN with the
 * ADDITIONS or, if STAPRUN is NULL, save the module too.
 */
bool shim_install(struct shim *shim, const struct workspace *workspace,
		  const char *staprun, const struct additions *additions,
		  char ***env);

/* Lets a waiting shim go on. */
void shim_release(const struct shim *shim);

/* Gives staprun's arguments, or NULL if stap did not reach pass 5. */
char **shim_saved_arguments(const struct workspace *workspace);

/* The word that names the module, or NULL. */
char **shim_module_among(char **arguments);

void shim_clear(struct shim *shim);

/* The other side: tells whether this process is the shim, and acts as it. */
bool shim_is_wanted(const char *argv0);
int shim_main(char **argv);

#endif
