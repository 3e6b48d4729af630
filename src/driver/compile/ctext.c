// SPDX-License-Identifier: GPL-2.0-or-later
#include "ctext.h"

static const char *skip_blanks(const char *at)
{
	for (;;) {
		const char *end;

		while (g_ascii_isspace(*at))
			at++;
		if (at[0] != '/' || (at[1] != '*' && at[1] != '/'))
			return at;
		end = strstr(at + 2, at[1] == '*' ? "*/" : "\n");
		if (!end)
			return at + strlen(at);
		at = end + (at[1] == '*' ? 2 : 1);
	}
}

/* A stray quote, as in the text of an #error, ends with its line. */
static const char *skip_string(const char *at)
{
	char quote = *at++;

	while (*at && *at != quote && *at != '\n')
		at += at[0] == '\\' && at[1] ? 2 : 1;
	return at + (*at == quote);
}

struct ctoken ctoken_at(const char *at)
{
	const char *start = skip_blanks(at), *end = start;

	while (g_ascii_isalnum(*end) || *end == '_' || *end == '$')
		end++;
	if (end == start && (*end == '"' || *end == '\''))
		end = skip_string(end);
	else if (end == start && *end)
		end += end[0] == '-' && end[1] == '>' ? 2 : 1;
	return (struct ctoken){ start, (size_t)(end - start) };
}

/* Where the run ends, or NULL if TOKEN starts none. */
static const char *match(struct ctoken token, const char *run)
{
	const char *end = NULL;

	for (struct ctoken wanted = ctoken_at(run); wanted.length;
	     wanted = ctoken_after(wanted)) {
		if (end)
			token = ctoken_after(token);
		if (token.length != wanted.length ||
		    memcmp(token.text, wanted.text, token.length) != 0)
			return NULL;
		end = token.text + token.length;
	}
	return end;
}

void ctext_change(GString *out, const char *text, const struct cchange *changes,
		  size_t count)
{
	struct ctoken token = ctoken_at(text);

	while (token.length) {
		const char *end = NULL;

		for (size_t i = 0; i < count && !end; i++) {
			if (*token.text != *changes[i].from)
				continue;
			end = match(token, changes[i].from);
			if (!end)
				continue;
			g_string_append_len(out, text, token.text - text);
			g_string_append(out, changes[i].to);
			text = end;
		}
		token = end ? ctoken_at(end) : ctoken_after(token);
	}
	g_string_append(out, text);
}
