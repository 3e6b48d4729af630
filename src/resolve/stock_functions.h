/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What we know of the stock tapsets' functions, beyond what their code shows. */
#ifndef DEFERRED_STOCK_FUNCTIONS_H
#define DEFERRED_STOCK_FUNCTIONS_H

#include "resolve/effects.h"

enum trait {
	S_JUDGED =
		1 << 0,	 /* the names in its C mislead; effects has the truth */
	S_PURE = 1 << 1, /* it only computes or reads, but is not marked so */
	/* The runtime shows it the mappings as they stood at the hit. */
	S_NAMES_USER_ADDRESS = 1 << 2,
	S_FEW_REGISTERS = 1 << 3, /* it needs only those that ftrace saves */
	S_READS_MATCH = 1 << 4,
	S_TOKENIZES = 1 << 5,
	S_RAISES_ERROR = 1 << 6, /* and is called for nothing else */
	S_PARSES_STACK =
		1 << 7, /* our stand-in takes a backtrace's text apart */
	S_NAMES_PROBE = 1 << 8,
	S_TIME_OF_DAY = 1 << 9, /* it only scales gettimeofday_ns() */
};

/* Each keeps its lines in an order of its own. */
enum channel {
	CHANNEL_NONE,
	CHANNEL_OUTPUT,
	CHANNEL_WARNINGS,
	CHANNEL_COMMANDS,
	CHANNEL_COUNT
};

/* How a function is replaced by a pair: the body calls ours of the same name. */
struct pair {
	const char *at_hit;
	bool user;	   /* it is for the user stack */
	unsigned int cost; /* of the part at the hit, in instructions */
};

struct stock_function {
	const char *names;
	unsigned int traits, effects;
	unsigned int cost; /* inline, in instructions; 0 to go by its code */
	enum channel channel;
	const struct pair *pair;
	/* Our function that makes the same of a 64-bit task's argument register. */
	const char *argument;
};

/* All zero, unless the function is a stock one of which there is more to say. */
const struct stock_function *facts_of(const struct declaration *function);
/* Whoever defines it.  Only for what makes the translator more careful. */
const struct stock_function *facts_of_name(const char *name);
/* Of the one function that a call can reach. */
const struct stock_function *facts_of_call(const struct library *library,
					   const struct node *call);
/* Its place in snapshots[], or -1. */
int snapshot_index(const struct declaration *function);

#endif
