/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The module that stap has asked make for, as its command and its Makefile say. */
#ifndef DRIVER_MODULE_H
#define DRIVER_MODULE_H

#include <glib.h>
#include <stdbool.h>

struct module {
	char **make;	    /* the command, from the word "make" on */
	const char *kernel; /* the build tree */
	const char *folder;
	char *makefile; /* its text */
	char *name;
	char **objects;	   /* their file names, in the order of the link */
	GPtrArray *macros; /* each -D, as NAME or NAME=VALUE */
	char *features; /* the path of the header with stap's tests of the kernel */
};

/* False if MAKE is for something else, such as a query of types.  Clear it even so. */
bool module_read(struct module *module, char **make);
void module_clear(struct module *module);

/* Whether a line of the Makefile is about this module alone. */
bool module_owns_line(const struct module *module, const char *line);

#endif
