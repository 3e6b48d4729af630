// SPDX-License-Identifier: GPL-2.0-or-later
#include "messages.h"

#include <string.h>

#define BYTE_ORDER_MARK "\xef\xbb\xbf"
#define NO_BREAK_SPACE "\xc2\xa0"
#define WARNING "WARNING:"
#define OUR_WARNING "^(?:" WARNING ")? ?deferred: "
#define HITS "(?<count>\\d{1,19}) "

static const char *const openings[] = {
	"WARNING: ",	      "ERROR: ",
	"deferred: ",	      "stap-deferred: ",
	"stap-deferred-vm: ", "deferred-accounts: ",
	" deferred: ",
};

/* stderr does not wait for the end of a line of stdout.  These mark it anywhere. */
static const char *const intrusions[] = {
	"WARNING: deferred: ",
	"\033[KWARNING:",
	"\033[KERROR:",
};

/* A form with no count says that output is missing. */
static const struct {
	const char *clue, *form;
	enum witness witness;
} loss_forms[] = {
	{ "LOST: ",
	  "^LOST: " HITS "(?:hits are|hit is) missing from this output\\s*$",
	  BY_LAST_LINE },
	{ " were lost; ", "^" HITS "hits were lost; wake-ups around them",
	  BY_SUMMARY },
	{ "deferred: ",
	  OUR_WARNING HITS "hits? (?:lost in all|abandoned at exit)",
	  BY_WARNING },
	{ "deferred: ",
	  OUR_WARNING
	  ".* (?:(?:is|may be) missing|were overwritten|transport failures)\\b",
	  BY_WARNING },
	{ "LOST: ", "^LOST: \\d+ \\w+ were overwritten ", BY_LAST_LINE },
};

uint64_t losses_total(const struct losses *losses)
{
	uint64_t most = 0;

	for (size_t i = 0; i < WITNESSES; i++)
		most = MAX(most, losses->told[i]);
	return most;
}

/*
 * Leaves out colours, and the zeros that a file gains if it is emptied while open.
 * Text that was pasted from a web page gets its spaces back.
 */
static void append_plain(GString *out, const char *at, const char *end)
{
	while (at < end) {
		if (at[0] == '\033' && at[1] == '[') {
			at += 3 + strspn(at + 2, "0123456789;:?");
		} else if (!strncmp(at, NO_BREAK_SPACE, 2)) {
			g_string_append_c(out, ' ');
			at += 2;
		} else if (*at++) {
			g_string_append_c(out, at[-1]);
		}
	}
}

static bool note_loss(const char *text, struct losses *losses)
{
	static GRegex *patterns[G_N_ELEMENTS(loss_forms)];

	for (size_t i = 0; i < G_N_ELEMENTS(loss_forms); i++) {
		uint64_t *told = &losses->told[loss_forms[i].witness];
		g_autoptr(GMatchInfo) match = NULL;
		g_autofree char *count = NULL;

		if (!strstr(text, loss_forms[i].clue))
			continue;
		if (!patterns[i])
			patterns[i] = g_regex_new(loss_forms[i].form,
						  G_REGEX_RAW, 0, NULL);
		if (!g_regex_match(patterns[i], text, 0, &match))
			continue;
		count = g_match_info_fetch_named(match, "count");
		if (count)
			*told += MIN(g_ascii_strtoull(count, NULL, 10),
				     UINT64_MAX - *told);
		else
			losses->incomplete = true;
		return true;
	}
	return false;
}

static bool is_message(const char *text, struct losses *losses)
{
	if (note_loss(text, losses))
		return true;
	for (size_t i = 0; i < G_N_ELEMENTS(openings); i++)
		if (g_str_has_prefix(text, openings[i]))
			return true;
	return false;
}

bool sift_line(const char *line, size_t length, GString *output,
	       struct losses *losses)
{
	const char *end = line + length, *message = NULL;
	size_t start = output->len;

	/* Files that were joined have one each. */
	if (g_str_has_prefix(line, BYTE_ORDER_MARK))
		line += strlen(BYTE_ORDER_MARK);
	for (size_t i = 0; !message && i < G_N_ELEMENTS(intrusions); i++)
		message = strstr(line, intrusions[i]);
	if (message) {
		append_plain(output, line, message);
		start = output->len;
	}
	append_plain(output, message ?: line, end);
	/* That word is written by itself, so output may come before the rest. */
	if (g_str_has_prefix(output->str + start, WARNING) &&
	    output->str[start + strlen(WARNING)] != ' ')
		g_string_erase(output, (gssize)start, strlen(WARNING));
	if (!is_message(output->str + start, losses))
		return true;
	g_string_truncate(output, start);
	return false;
}
