// SPDX-License-Identifier: GPL-2.0-or-later
#include "bit_fields.h"

#include <string.h>

#include "complain.h"
#include "job.h"
#include "policy.h"

#define FAULT \
	"this SystemTap misreads a bit field if its type comes from DWARF 5"
#define REMEDY \
	"for the kernel's, give --deferred-types=btf; for one of your own program or module, build it with -gdwarf-4; or use SystemTap 4.9 or later"

static bool worth_telling(const struct job *job)
{
	return g_str_equal(job->stock.version, "4.8") &&
	       !options_find(&job->options, 'w');
}

enum bit_field_doubt bit_fields_in_doubt(const struct job *job)
{
	const struct survey *survey = &job->survey;

	if (!worth_telling(job))
		return DOUBT_NONE;
	if (survey_has(survey, M_TYPES))
		return job->btf_tree && !job->module_by_dwarf ? DOUBT_PROGRAMS :
								DOUBT_ALL;
	return survey_has(survey, M_PROGRAM) ? DOUBT_PROGRAMS : DOUBT_NONE;
}

void bit_fields_mention_unseen(const struct job *job)
{
	const struct options *options = &job->options;

	if (worth_telling(job) && options_find(options, 'i'))
		remark(FAULT
		       ", and under -i no script is checked for one; " REMEDY);
	else if (bit_fields_in_doubt(job) && !policy_allows_repairs(options))
		remark(FAULT
		       ", and only -p4, with no compile server or --build-as, tells whether the script reads one; " REMEDY);
	else if (bit_fields_in_doubt(job) && options_reach_run(options) &&
		 options_find(options, OPT_REMOTE))
		remark(FAULT
		       ", and only -p4 tells whether a script for --remote reads one; " REMEDY);
}

/* A function that ends with a read and a mask, or for a signed field two shifts. */
static bool reads_bit_field(const char *code, const char *reader)
{
	g_autofree char *pattern = g_strconcat(
		"retvalue = (\\(|u?int\\d+_t\\))+", reader,
		"\\(.*\\) (& \\(+int64_t\\)\\d+LL|<< .* >> .*)\\)+;$", NULL);

	return g_regex_match_simple(pattern, code,
				    G_REGEX_RAW | G_REGEX_MULTILINE, 0);
}

/* The mark of the fault, even in a module whose own DWARF stands beside BTF. */
static bool shifts_past_word(const char *code)
{
	g_autoptr(GRegex) field = g_regex_new(
		"retvalue = .*[ku]deref\\((\\d), .* >> \\(+int64_t\\)(\\d+)LL\\)+ & 63\\)+ & ",
		G_REGEX_RAW, 0, NULL);
	g_autoptr(GMatchInfo) match = NULL;

	for (g_regex_match(field, code, 0, &match); g_match_info_matches(match);
	     g_match_info_next(match, NULL)) {
		g_auto(GStrv) parts = g_match_info_fetch_all(match);

		if (g_ascii_strtoll(parts[2], NULL, 10) >=
		    8 * g_ascii_strtoll(parts[1], NULL, 10))
			return true;
	}
	return false;
}

const char *bit_fields_warning(const char *module, enum bit_field_doubt doubt)
{
	/* In stap's temporary folder, and in its cache. */
	static const char *const endings[] = { "_src.c", ".c" };
	g_autofree char *stem =
		g_strndup(module, strlen(module) - strlen(".ko"));

	for (size_t i = 0; doubt && i < G_N_ELEMENTS(endings); i++) {
		g_autofree char *path = g_strconcat(stem, endings[i], NULL);
		g_autofree char *code = NULL;

		if (g_file_get_contents(path, &code, NULL, NULL) &&
		    (reads_bit_field(code, doubt == DOUBT_ALL ? "[ku]deref" :
								"uderef") ||
		     shifts_past_word(code)))
			return "WARNING: " FAULT
			       ", and the script reads one; " REMEDY "\n";
	}
	return "";
}
