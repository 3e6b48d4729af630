// SPDX-License-Identifier: GPL-2.0-or-later
/* The lexer.  It must split text exactly as stap does, quirks included. */
#include "syntax/lex.h"

#include <stdio.h>

struct lexer {
	struct unit *unit;
	const struct source *source;
	size_t at, line_start;
	unsigned int line;
	/*
	 * An argument is pasted in as characters, and takes the place of its
	 * $1.
	 */
	const char *pasted;
	struct token pasted_at;
	GString *text;
};

static int peek(const struct lexer *lexer, size_t ahead)
{
	for (const char *p = lexer->pasted; *p; p++, ahead--)
		if (!ahead)
			return (unsigned char)*p;
	if (lexer->at + ahead >= lexer->source->length)
		return EOF;
	return (unsigned char)lexer->source->text[lexer->at + ahead];
}

static int skip(struct lexer *lexer)
{
	int c = peek(lexer, 0);

	if (*lexer->pasted) {
		lexer->pasted++;
	} else if (c != EOF) {
		lexer->at++;
		if (c == '\n') {
			lexer->line++;
			lexer->line_start = lexer->at;
		}
	}
	return c;
}

static int take(struct lexer *lexer)
{
	int c = skip(lexer);

	if (c != EOF)
		g_string_append_c(lexer->text, (char)c);
	return c;
}

static bool looking_at(const struct lexer *lexer, const char *text)
{
	for (size_t i = 0; text[i]; i++)
		if (peek(lexer, i) != text[i])
			return false;
	return true;
}

static bool is_space(int c)
{
	return c == ' ' || (c >= '\t' && c <= '\r');
}

/* Most of a tapset is comments, so pass over those a line at a time. */
static void skip_through(struct lexer *lexer, const char *end)
{
	const struct source *source = lexer->source;

	while (peek(lexer, 0) != EOF && !looking_at(lexer, end)) {
		skip(lexer);
		if (!*lexer->pasted)
			lexer->at += strcspn(source->text + lexer->at,
					     end[0] == '*' ? "*\n" : "\n");
	}
	for (size_t i = 0; end[i]; i++)
		skip(lexer);
}

static bool skip_space(struct lexer *lexer)
{
	for (bool skipped = false;; skipped = true) {
		int c = peek(lexer, 0);

		if (is_space(c)) {
			skip(lexer);
		} else if (c == '#' || looking_at(lexer, "//")) {
			skip_through(lexer, "\n");
		} else if (looking_at(lexer, "/*")) {
			skip(lexer);
			skip(lexer);
			skip_through(lexer, "*/");
		} else {
			return skipped;
		}
	}
}

static const char *quote(struct lexer *lexer, const char *text)
{
	g_string_assign(lexer->text, "\"");
	for (const char *p = text; *p; p++) {
		if (!g_ascii_isprint(*p))
			g_string_append_printf(lexer->text, "\\%03o",
					       (unsigned char)*p);
		else if (*p == '"' || *p == '\\')
			g_string_append_printf(lexer->text, "\\%c", *p);
		else
			g_string_append_c(lexer->text, *p);
	}
	return unit_printf(lexer->unit, "%s\"", lexer->text->str);
}

/* argument: ("$" | "@") (digits | "#").  Returns a complaint, or NULL. */
static const char *paste_argument(struct lexer *lexer, struct token *token)
{
	const char *const *args = lexer->unit->request->args;
	bool nested = *lexer->pasted;
	bool quoted = skip(lexer) == '@';
	size_t count = 0, number = 0;
	const char *value;

	while (args && args[count])
		count++;
	if (peek(lexer, 0) == '#') {
		skip(lexer);
		value = unit_printf(lexer->unit, "%zu", count);
	} else {
		while (g_ascii_isdigit(peek(lexer, 0)) && number <= count)
			number = 10 * number + (size_t)(skip(lexer) - '0');
		if (!number || number > count)
			return unit_printf(
				lexer->unit,
				"command line argument out of range [1-%zu]",
				count);
		value = args[number - 1];
		if (lexer->source->origin == FROM_USER)
			lexer->unit->args_used[number - 1] = true;
	}
	if (nested)
		return "invalid nested substitution of command line arguments";
	lexer->pasted = quoted ? quote(lexer, value) : value;
	token->length = (unsigned int)(lexer->at - token->offset);
	lexer->pasted_at = *token;
	return NULL;
}

static const char *scan_string(struct lexer *lexer)
{
	take(lexer);
	for (int c; (c = take(lexer)) != '"';) {
		if (c == EOF || c == '\n')
			return "this string has no closing quote";
		if (c == '\\')
			take(lexer);
	}
	return NULL;
}

static const char *scan_embedded(struct lexer *lexer)
{
	take(lexer);
	take(lexer);
	while (!looking_at(lexer, "%}")) {
		const char *rest;
		size_t plain;

		if (take(lexer) == EOF)
			return "this embedded C has no closing '%}'";
		rest = lexer->source->text + lexer->at;
		plain = *lexer->pasted ? 0 : strcspn(rest, "%\n");
		g_string_append_len(lexer->text, rest, (gssize)plain);
		lexer->at += plain;
	}
	take(lexer);
	take(lexer);
	return NULL;
}

static void scan_operator(struct lexer *lexer)
{
	static const char *const longer[] = {
		"<<<", ">>>", "<<=", ">>=", "==", "!=", "<=", ">=", "=~", "!~",
		"+=",  "-=",  "*=",  "/=",  "%=", "&=", "^=", "|=", ".=", "&&",
		"||",  "++",  "--",  "->",  "<<", ">>", "%(", "%?", "%:", "%)",
	};
	size_t length = 1;
	int c = peek(lexer, 0);

	for (size_t i = 0; i < G_N_ELEMENTS(longer) && length == 1; i++)
		if (longer[i][0] == c && looking_at(lexer, longer[i]))
			length = strlen(longer[i]);
	while (length--)
		take(lexer);
}

static void scan_word(struct lexer *lexer, struct token *token)
{
	static const char keywords[] =
		"probe global private function if else for foreach in limit "
		"return delete while break continue next string long try catch";
	int c;

	do {
		take(lexer);
		c = peek(lexer, 0);
	} while (g_ascii_isalnum(c) || c == '_' || c == '$');
	if (lexer->text->str[0] == '@')
		token->kind = T_OPERATOR;
	else if (is_one_of(lexer->text->str, keywords))
		token->kind = T_KEYWORD;
	else
		token->kind = T_IDENTIFIER;
}

/* Returns a complaint, or NULL. */
static const char *scan(struct lexer *lexer, struct token *token)
{
	int c = peek(lexer, 0);

	if (c == EOF) {
		token->kind = T_END;
	} else if (g_ascii_isalpha(c) || c == '_' || c == '$' || c == '@') {
		scan_word(lexer, token);
	} else if (g_ascii_isdigit(c)) {
		token->kind = T_NUMBER;
		while (g_ascii_isalnum(peek(lexer, 0)))
			take(lexer);
	} else if (c == '"') {
		token->kind = T_STRING;
		return scan_string(lexer);
	} else if (looking_at(lexer, "%{")) {
		token->kind = T_EMBEDDED;
		return scan_embedded(lexer);
	} else if (g_ascii_ispunct(c)) {
		token->kind = T_OPERATOR;
		scan_operator(lexer);
	} else {
		bool mark = c == 0xef && peek(lexer, 1) == 0xbb &&
			    peek(lexer, 2) == 0xbf;

		mark |= !lexer->at && c >= 0xfe && peek(lexer, 1) == (c ^ 1);
		take(lexer);
		if (mark)
			return "stap cannot read a byte-order mark; save the script as UTF-8 without one";
		return unit_printf(
			lexer->unit,
			"stray byte 0x%02x; only strings and comments may hold one",
			c);
	}
	return NULL;
}

static struct token *next_token(struct lexer *lexer)
{
	struct token *token = NEW(lexer->unit, struct token);
	const char *complaint = NULL;
	bool spaced = false, pasted;

	for (;;) {
		spaced |= skip_space(lexer);
		pasted = *lexer->pasted;
		*token =
			pasted ?
				lexer->pasted_at :
				(struct token){
					.source = lexer->source,
					.offset = (unsigned int)lexer->at,
					.line = lexer->line,
					.column =
						(unsigned int)(lexer->at -
							       lexer->line_start +
							       1),
				};
		if ((peek(lexer, 0) != '$' && peek(lexer, 0) != '@') ||
		    (peek(lexer, 1) != '#' && !g_ascii_isdigit(peek(lexer, 1))))
			break;
		complaint = paste_argument(lexer, token);
		if (complaint)
			break;
	}
	g_string_truncate(lexer->text, 0);
	if (!complaint)
		complaint = scan(lexer, token);
	if (!complaint && strlen(lexer->text->str) != lexer->text->len)
		complaint = "a NUL byte cannot stand here; write \\0";
	token->after_space = spaced;
	if (!pasted)
		token->length = (unsigned int)(lexer->at - token->offset);
	token->text = complaint ? complaint :
				  unit_copy(lexer->unit, lexer->text->str,
					    lexer->text->len);
	if (complaint)
		token->kind = T_JUNK;
	return token;
}

struct list lex(struct unit *unit, const struct source *source)
{
	struct lexer lexer = {
		.unit = unit,
		.source = source,
		.line = 1,
		.pasted = "",
		.text = g_string_new(NULL),
	};
	struct list tokens = { 0 };
	struct token *token;

	do {
		token = next_token(&lexer);
		/* Long arguments can multiply a small script. */
		if (tokens.count == MAX_TOKENS) {
			token->kind = T_JUNK;
			token->text =
				"the script is too large: the limit is 4 million tokens";
		} else if (tokens.count > MAX_TOKENS) {
			token->kind = T_END;
		}
		list_add(unit, &tokens, token);
	} while (token->kind != T_END);
	g_string_free(lexer.text, TRUE);
	return tokens;
}
