// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The libFuzzer target for the front end.  Besides what the sanitizers catch,
 * it checks what translate.h promises the driver.
 */
#include <stdint.h>

#include "request.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* The driver maps every position in an error from stap back to the source. */
static void locate_each_line(const struct translation *translation)
{
	const GString *script = translation->script;
	struct source_position position;
	unsigned int line = 1;

	for (size_t i = 0; i < script->len; i++) {
		if (script->str[i] != '\n')
			continue;
		if (translation_locate(translation, line++, 1 + i % 16,
				       &position)) {
			g_assert(position.line > 0 && position.column > 0);
			/*
			 * Copying shows the sanitizer that the slices are
			 * valid.
			 */
			g_free(g_memdup2(position.line_text,
					 position.line_length));
			g_free(g_memdup2(position.token,
					 position.token_length));
		}
	}
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	const struct script_text script = { "fuzz.stp", (const char *)data,
					    size };
	struct translate_request request = small_request(&script);
	struct translation *translation;
	struct survey survey = { 0 };

	/* The length picks the options, so that an input is a plain script. */
	request.defer_all = size & 1;
	request.guru = size & 2;
	request.recorder = size % 5 == 0;
	request.unoptimized = size % 7 == 0;

	translation = translate(&request, &survey);
	survey_clear(&survey);
	if (translation->status == TRANSLATE_FAILED)
		g_assert(translation->errors->len > 0);
	if (translation->status == TRANSLATE_REWRITTEN) {
		g_assert(translation->errors->len == 0);
		g_assert(translate_wanted(&request));
		locate_each_line(translation);
	}
	translation_free(translation);
	return 0;
}
