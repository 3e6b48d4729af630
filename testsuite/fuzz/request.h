/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A request that needs no SystemTap and no kernel on the machine. */
#ifndef DEFERRED_FUZZ_REQUEST_H
#define DEFERRED_FUZZ_REQUEST_H

#include "translate.h"

static inline struct translate_request
small_request(const struct script_text *script)
{
	static const char *const args[] = { "1", "kernel.function(\"f\")",
					    "two words", NULL };
	static const char *const tapset_dirs[] = { FUZZ_DIR "/tapset", NULL };

	return (struct translate_request){
		.scripts = script,
		.script_count = 1,
		.args = args,
		.tapset_dirs = tapset_dirs,
		.kernel_release = "6.1.0",
		.kernel_config = FUZZ_DIR "/kernel.config",
		.arch = "x86_64",
		.stap_version = "4.8",
		.output_name = "rewritten.stp",
	};
}

#endif
