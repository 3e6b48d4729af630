/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Every fault of the stock SystemTap that we know, and what is done about it. */
#ifndef DRIVER_REGISTRY_H
#define DRIVER_REGISTRY_H

#include "driver/cli/command.h"
#include "driver/kernel/platform.h"
#include "driver/script/script.h"

#define MAX_SIGNS 4

/*
 * Text that causes a fault.  It tells better than a version, since distributions carry
 * fixes back.  A file that cannot be read shows no sign.
 */
struct sign {
	enum {
		RUNTIME,
		KERNEL
	} tree;
	const char *file;
	enum {
		HAS,
		LACKS
	} test;
	const char *text;
};

struct run {
	const struct command *command;
	const struct platform *platform;
	const struct script *script;
};

/* One that gives a wrong value, loses output or crashes is never just noted. */
struct fault {
	/* All of these that are set must hold. */
	const char *first, *last; /* releases of SystemTap */
	struct sign signs[MAX_SIGNS];
	enum stock_fault surveyed;
	bool (*applies)(const struct run *run);

	enum action {
		REPAIR, /* by option, with our wrappers in place */
		MEND,	/* by option, or else by mend() */
		REFUSE,
		NOTE,
		EXPLAIN, /* once pass 2 has failed, with symptom among its messages */
	} action;
	const char *option;
	bool (*mend)(struct command *command);
	const char *symptom;
	const char *text; /* for REFUSE and NOTE, it follows "this SystemTap" */
};

extern const struct fault registry[];
extern const size_t registry_size;

#endif
