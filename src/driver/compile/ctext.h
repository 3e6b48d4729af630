/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Just enough of C's tokens to find words, and to leave strings and comments alone. */
#ifndef DRIVER_CTEXT_H
#define DRIVER_CTEXT_H

#include <glib.h>
#include <stdbool.h>

/* A word, a number, a string, "->", or any other single character. */
struct ctoken {
	const char *text;
	size_t length; /* 0 at the end */
};

/* Gives the token that follows AT, past spaces and comments. */
struct ctoken ctoken_at(const char *at);

static inline struct ctoken ctoken_after(struct ctoken token)
{
	return ctoken_at(token.text + token.length);
}

static inline bool ctoken_is(struct ctoken token, const char *text)
{
	return !strncmp(token.text, text, token.length) && !text[token.length];
}

static inline bool ctoken_is_word(struct ctoken token)
{
	return g_ascii_isalpha(*token.text) || *token.text == '_';
}

/* Appends TEXT to OUT, with each run of the tokens of FROM replaced by TO. */
struct cchange {
	const char *from, *to;
};
void ctext_change(GString *out, const char *text, const struct cchange *changes,
		  size_t count);

#endif
