/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The command line and the rc file, read as stap reads them. */
#ifndef DRIVER_OPTIONS_H
#define DRIVER_OPTIONS_H

#include "settings.h"

/* A short option is known by its letter.  These are the long ones we act on. */
enum option_id {
	OPT_OTHER = 256, /* passed on without a look */
	OPT_ALL_MODULES,
	OPT_BPF,
	OPT_BUILD_AS,
	OPT_CLIENT,
	OPT_COLOR,
	OPT_COMPATIBLE,
	OPT_PROLOGUES,
	OPT_DOWNLOAD,
	OPT_DUMP,
	OPT_DYNINST,
	OPT_EXAMPLE,
	OPT_LDD,
	OPT_MONITOR,
	OPT_NAMESPACES,
	OPT_NO_CACHE,
	OPT_PRIVILEGE,
	OPT_REMOTE,
	OPT_RUNTIME,
	OPT_SERVER,
	OPT_SIGN,
	OPT_SKIP_BADVARS,
	OPT_SUPPRESS_ERRORS,
	OPT_SYSROOT,
	OPT_TMPDIR,
	OPT_UNPRIVILEGED,
};

struct stap_option {
	int id;
	char *word;  /* "-x", or the long option as it was typed */
	char *value; /* or NULL */
	bool apart;  /* the value is a word of its own */
	bool from_rc;
	bool withheld; /* from stap: only staprun needs it */
};

struct options {
	char **argv;	     /* as we got it */
	GPtrArray *given;    /* of struct stap_option, in order */
	GPtrArray *operands; /* the script's file, if any, then $1, $2, ... */
	struct settings ours;
	bool edited;	   /* argv no longer says what stap must be told */
	bool malformed;	   /* stap will refuse them, in its own words */
	bool script_in_rc; /* the rc file has -e or an operand */
};

bool options_parse(struct options *options, int argc, char **argv);
void options_clear(struct options *options);

/* These find the last option of a kind, which is the one that counts. */
struct stap_option *options_find(const struct options *options, int id);
const char *options_value(const struct options *options, int id);

/* Adds an option that has a value, after the others. */
void options_add(struct options *options, int id, const char *word,
		 const char *value);

/* Drops an option from the command line.  stap reads the rc file itself. */
void options_drop(struct options *options, int id);
/* Takes back options_add(). */
void options_drop_last(struct options *options, int id);

/* True for -l, -L and --dump-*, which take no script. */
bool options_list_only(const struct options *options);

/* True if a script would be run, rather than just translated or compiled. */
bool options_reach_run(const struct options *options);

/* True if it would be compiled, whether or not it would be run. */
static inline bool options_make_module(const struct options *options)
{
	return options_reach_run(options) ||
	       !g_strcmp0(options_value(options, 'p'), "4");
}

/* Gives stap's command line: PROGRAM, the options, EXTRA and the operands. */
char **options_command(const struct options *options, const char *program,
		       char *const *extra);

#endif
