/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The headers that the user's scripts and tapsets name, in embedded C and in casts.
 * stap's cache knows them by name alone, and so misses an edit.
 */
#ifndef DRIVER_HEADERS_H
#define DRIVER_HEADERS_H

#include "driver/cli/command.h"
#include "driver/kernel/platform.h"
#include "driver/script/script.h"

enum headers_found {
	HEADERS_NONE,
	HEADERS_KNOWN,
	HEADERS_UNKNOWN, /* only the compiler can tell which files they are */
};

/* Digests those of one KIND, M_C_CODE or M_HEADERS, with what they include. */
enum headers_found headers_digest(GChecksum *key, enum mention_kind kind,
				  const struct command *command,
				  const struct platform *platform,
				  const struct script *script);

/* Takes out of stap's cache the types that it has from headers that may have changed. */
void headers_expire_types(const struct command *command,
			  const struct platform *platform,
			  const struct script *script);

#endif
