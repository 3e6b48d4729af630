/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The real stap, and the files that come with it. */
#ifndef DRIVER_STOCK_H
#define DRIVER_STOCK_H

#include "driver/cli/options.h"

struct stock {
	char *stap;
	char *version;	/* "4.8" */
	char *data_dir; /* holds runtime, tapset and examples */
	char *runtime;	/* allowing for -R and SYSTEMTAP_RUNTIME */
};

/* True if we were started by stock_find(), through some other `stap`. */
bool stock_is_asking(void);

/* Gives false, quietly, if there is no real stap. */
bool stock_find(struct stock *stock, const struct options *options);

/* Says why stock_find() failed. */
bool stock_complain_missing(void);

char *stock_staprun(const struct stock *stock);

void stock_clear(struct stock *stock);

#endif
