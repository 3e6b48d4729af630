/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The commands by which kbuild makes a module for one kernel.  kbuild takes longer to
 * work them out than they take to run, so it builds an empty module once, and we read
 * them from the .cmd files that it leaves.
 */
#ifndef DRIVER_RECIPE_H
#define DRIVER_RECIPE_H

#include "module.h"
#include "steps.h"

/* All but the first two are pieces of lines for the shell. */
struct recipe {
	char *kept; /* its folder in the store */
	bool in_module; /* the commands run in the module's folder, not the kernel's */
	char *compiler; /* with its options, but for the next */
	char *headers;	/* the -include options, less that of stap's features */
	char *macros;	/* the kernel's -D options */
	char *after;	/* what is done to each object */
	char *before_info; /* from the objects to NAME.mod.c */
	char *after_info;  /* from NAME.mod.o to the module */
};

/* Makes the module's header of features too, if it is missing.  Clear it even so. */
bool recipe_get(struct recipe *recipe, const struct module *module,
		struct steps *steps);
void recipe_clear(struct recipe *recipe);

/* One of the last two, for this module and these objects. */
char *recipe_fill(const char *commands, const struct module *module,
		  const char *objects);

/* recipe->after, for the object at PATH. */
char *recipe_finish_object(const struct recipe *recipe, const char *path);

#endif
