// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * stap points at a token like this, and leaves out the file's name if it is
 * that of the message before.  Only the words "source" and "error" depend on
 * the locale.  Colours may wrap the place, the token and the caret.
 *
 *	semantic error: TEXT: identifier 'x' at FILE:LINE:COLUMN
 *	        source: probe begin { x }
 *	                              ^
 */
#include "remap.h"

#define COLOUR "(?:\\e\\[[0-9;]*[mK])"
#define UNMAPPED_NAME "<rewritten script>"

struct remap {
	const struct translation *translation;
	const char *output_name, *script_name;
	GRegex *place, *token, *colour, *suggestion;
	char **lines; /* of the rewritten script */
};

struct place {
	int start, end; /* in the line of the message */
	bool named;
	unsigned int line, column;
};

static GRegex *compile(const char *pattern)
{
	return g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
}

struct remap *remap_new(const struct translation *translation,
			const char *output_name, const char *script_name)
{
	struct remap *remap = g_new0(struct remap, 1);
	g_autofree char *name = g_regex_escape_string(output_name, -1);
	g_autofree char *place = g_strdup_printf(
		"(?:(%s)| at " COLOUR "*\\K):([0-9]{1,9}):([0-9]{1,9})", name);

	remap->translation = translation;
	remap->output_name = output_name;
	remap->script_name = script_name;
	remap->place = compile(place);
	remap->token = compile(
		"^.*\\b((?:identifier|operator|string|number|junk) '.*'|keyword|embedded-code) at " COLOUR
		"*$");
	remap->colour = compile(COLOUR "+");
	remap->suggestion = compile("(?<=\\(similar:)[^()]*(?=\\))");
	remap->lines = g_strsplit(translation->script->str, "\n", -1);
	return remap;
}

void remap_free(struct remap *remap)
{
	g_regex_unref(remap->place);
	g_regex_unref(remap->token);
	g_regex_unref(remap->colour);
	g_regex_unref(remap->suggestion);
	g_strfreev(remap->lines);
	g_free(remap);
}

bool remap_concerns(const struct remap *remap, const char *line)
{
	return strstr(line, remap->output_name) ||
	       g_regex_match(remap->place, line, 0, NULL);
}

static unsigned int fetch_number(const GMatchInfo *match, int group)
{
	g_autofree char *digits = g_match_info_fetch(match, group);

	return (unsigned int)g_ascii_strtoull(digits, NULL, 10);
}

static GArray *find_places(const struct remap *remap, const char *line)
{
	GArray *places = g_array_new(false, false, sizeof(struct place));
	g_autoptr(GMatchInfo) match = NULL;

	g_regex_match(remap->place, line, 0, &match);
	for (; g_match_info_matches(match); g_match_info_next(match, NULL)) {
		struct place place = { .line = fetch_number(match, 2),
				       .column = fetch_number(match, 3) };

		g_match_info_fetch_pos(match, 0, &place.start, &place.end);
		place.named = line[place.start] != ':';
		g_array_append_val(places, place);
	}
	return places;
}

/* Gives the rewritten script's line, or NULL if it has no such place. */
static const char *generated_line(const struct remap *remap,
				  const struct place *place)
{
	const char *line;

	if (!place->line || place->line > g_strv_length(remap->lines))
		return NULL;
	line = remap->lines[place->line - 1];
	return place->column && place->column <= strlen(line) + 1 ? line : NULL;
}

/* Gives the length of "        source: ". */
static size_t label_length(const char *source)
{
	const char *colon = strstr(source, ": ");

	return colon ? (size_t)(colon - source) + 2 : 0;
}

/*
 * Code that stap synthesises borrows our file's name, and a place with no name
 * may be in a tapset, so the quoted line decides.  In colour, stap may insert
 * the token into that line.
 */
static bool quotes_our_script(const struct remap *remap,
			      const struct place *place, const GString *source)
{
	const char *line = generated_line(remap, place);
	g_autofree char *plain = g_regex_replace_literal(
		remap->colour, source->str + label_length(source->str), -1, 0,
		"", 0, NULL);

	return line && !strncmp(plain, line, place->column - 1) &&
	       g_str_has_suffix(plain, line + place->column - 1);
}

static char *describe_token(const struct source_position *position)
{
	g_autofree char *text =
		g_strndup(position->token, position->token_length);
	const char *kind = "operator";
	char *shown = text;

	if (g_str_has_prefix(text, "%{"))
		return g_strdup("embedded-code");
	if (text[0] == '"' && position->token_length > 1) {
		kind = "string";
		text[position->token_length - 1] = '\0';
		shown++;
	} else if (g_ascii_isdigit(text[0])) {
		kind = "number";
	} else if (g_ascii_isalpha(text[0]) || strchr("_$@", text[0])) {
		kind = "identifier";
	}
	for (char *c = shown; *c; c++)
		if (!g_ascii_isprint(*c))
			*c = '?';
	return g_strdup_printf("%s '%s'", kind, shown);
}

static void splice(GString *line, int start, int end, const char *text)
{
	g_string_erase(line, start, end - start);
	g_string_insert(line, start, text);
}

static void replace_token(const struct remap *remap, GString *line,
			  const struct place *place,
			  const struct source_position *position)
{
	g_autofree char *before = g_strndup(line->str, (size_t)place->start);
	const char *generated = generated_line(remap, place);
	g_autoptr(GMatchInfo) match = NULL;
	g_autofree char *token = NULL;
	int start, end;

	if (!position->token_length || !generated ||
	    !g_regex_match(remap->token, before, 0, &match))
		return;
	generated += place->column - 1;
	if (!strncmp(generated, position->token, position->token_length) &&
	    !g_str_has_prefix(generated, GENERATED_PREFIX))
		return;
	g_match_info_fetch_pos(match, 1, &start, &end);
	token = describe_token(position);
	splice(line, start, end, token);
}

static void replace_excerpt(const struct remap *remap, GString *source,
			    GString *caret,
			    const struct source_position *position)
{
	g_autoptr(GMatchInfo) match = NULL;
	size_t before = MIN(position->column - 1, position->line_length);
	size_t token =
		MIN(position->token_length, position->line_length - before);
	g_autofree char *mark =
		g_strdup(caret->str + strcspn(caret->str, "\033^"));
	g_autofree char *colour = NULL;

	if (g_regex_match(remap->colour, source->str, 0, &match))
		colour = g_match_info_fetch(match, 0);
	g_string_truncate(source, label_length(source->str));
	g_string_truncate(caret, 0);
	for (size_t i = 0; i < source->len; i++)
		if ((source->str[i] & 0xc0) != 0x80)
			g_string_append_c(caret, ' ');
	for (size_t i = 0; i < before; i++)
		g_string_append_c(caret,
				  position->line_text[i] == '\t' ? '\t' : ' ');
	g_string_append(caret, mark);

	g_string_append_printf(source, "%.*s%s%.*s%s%.*s", (int)before,
			       position->line_text, colour ? colour : "",
			       (int)token, position->line_text + before,
			       colour ? "\033[m\033[K" : "",
			       (int)(position->line_length - before - token),
			       position->line_text + before + token);
}

static bool remap_place(const struct remap *remap, GString *line,
			const struct place *place, GString *source,
			GString *caret)
{
	struct source_position position;
	g_autofree char *text = NULL;
	bool found;

	if (source ? !quotes_our_script(remap, place, source) : !place->named)
		return true;
	found = translation_locate(remap->translation, place->line,
				   place->column, &position);
	text = g_strdup_printf("%s:%u:%u",
			       found ? position.file : UNMAPPED_NAME,
			       found ? position.line : place->line,
			       found ? position.column : place->column);
	splice(line, place->start, place->end, text);
	if (found)
		replace_token(remap, line, place, &position);
	if (found && source)
		replace_excerpt(remap, source, caret, &position);
	return found;
}

static gboolean own_suggestions(const GMatchInfo *match, GString *result,
				G_GNUC_UNUSED void *data)
{
	g_autofree char *list = g_match_info_fetch(match, 0);
	g_auto(GStrv) names = g_strsplit(list, ",", -1);
	const char *comma = "";

	for (char **name = names; *name; name++) {
		if (strstr(*name, GENERATED_PREFIX))
			continue;
		g_string_append_printf(result, "%s%s", comma, *name);
		comma = ",";
	}
	return false;
}

bool remap_message(const struct remap *remap, GString *line, GString *source,
		   GString *caret)
{
	g_autoptr(GArray) places = find_places(remap, line->str);
	g_autofree char *tidied = NULL;
	bool found = true;

	/* From the right, so that offsets hold.  The excerpt is of the last. */
	for (guint i = places->len; i--; source = caret = NULL)
		if (!remap_place(remap, line,
				 &g_array_index(places, struct place, i),
				 source, caret))
			found = false;
	tidied = g_regex_replace_eval(remap->suggestion, line->str, -1, 0, 0,
				      own_suggestions, NULL, NULL);
	g_string_assign(line, tidied);
	g_string_replace(line, " (similar:)", "", 0);
	g_string_replace(line, remap->output_name, remap->script_name, 0);
	return found;
}
