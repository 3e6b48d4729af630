/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The user's script, and what the translator has made of it. */
#ifndef DRIVER_SCRIPT_H
#define DRIVER_SCRIPT_H

#include "driver/stap/scripts.h"

struct script {
	const struct scripts *scripts;
	struct translate_request request;
	struct survey survey;
	struct translation *translation; /* NULL if none was needed */
};

static inline bool script_is_rewritten(const struct script *script)
{
	return script->translation &&
	       script->translation->status == TRANSLATE_REWRITTEN;
}

#endif
