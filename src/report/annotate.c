// SPDX-License-Identifier: GPL-2.0-or-later
#include "annotate.h"

#include <string.h>

static void print_mention(const struct mention *mention, int indent,
			  bool labelled, FILE *out)
{
	if (labelled) {
		fprintf(out, "%*s%s:\n", indent, "", mention->text);
		indent += 4;
	}
	for (size_t i = 0; i < mention->frames->len; i++)
		fprintf(out, "%*s%s%s\n", indent, "", i ? "inlined in " : "",
			(const char *)mention->frames->pdata[i]);
}

void annotate(struct input *input, struct resolver *resolver, FILE *out)
{
	while (input_next(input)) {
		g_autoptr(GPtrArray) mentions = NULL;
		int indent = (int)MIN(strspn(input->line, " "), 40) + 4;

		fwrite(input->line, 1, input->length, out);
		fputc('\n', out);
		/* An offset that lost its last digit is some other place. */
		if (input->cut)
			continue;
		mentions = resolve_line(resolver, input->line, input->length);
		for (size_t i = 0; i < mentions->len; i++)
			print_mention(mentions->pdata[i], indent,
				      mentions->len > 1, out);
	}
}
