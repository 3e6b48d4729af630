/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What is compiled once and kept: the runtime, and the module's lesser files. */
#ifndef DRIVER_ENGINE_H
#define DRIVER_ENGINE_H

#include "recipe.h"
#include "source.h"

/* In an engine's folder.  GCC finds the header precompiled. */
#define ENGINE_OBJECT "deferred_engine.o"
#define ENGINE_HEADER "deferred_engine.h"

struct build {
	const struct module *module;
	const struct recipe *recipe;
	const struct source_parts *parts;
	struct steps *steps;
};

/* Gives its folder, or NULL. */
char *engine_get(const struct build *build);

/*
 * Puts OBJECT in the module's folder.  It is one of those that hold the symbols or hook
 * the tracepoints, whose source is the same for many scripts.
 */
bool engine_provide(const struct build *build, const char *object);

#endif
