/* SPDX-License-Identifier: GPL-2.0-or-later */
/* All that one run of the command gathers on its way to the real stap. */
#ifndef DRIVER_JOB_H
#define DRIVER_JOB_H

#include "kernel.h"
#include "scripts.h"
#include "workspace.h"

struct job {
	struct options options;
	struct stock stock;
	GPtrArray *kernels;
	struct scripts scripts;
	struct workspace workspace;

	GStrvBuilder *extra; /* options that we add to the user's */
	char **env;	     /* stap's */
	GHashTable *renames; /* our paths in stap's messages, to the user's */

	/* Where the kernel's types come from; see types.h. */
	char *vmlinux;
	bool by_btf;
	char *btf_tree;
	bool module_by_dwarf; /* beside the kernel's BTF */

	char *trace_mark; /* see trace_headers.c */

	struct survey survey;
	struct translate_request request;
	struct translation *translation; /* NULL if none was needed */
};

static inline bool job_is_rewritten(const struct job *job)
{
	return job->translation &&
	       job->translation->status == TRANSLATE_REWRITTEN;
}

/* A copy of the options that we have added so far. */
static inline char **job_extra(const struct job *job)
{
	char **extra = g_strv_builder_end(job->extra);

	/* That has emptied the builder. */
	g_strv_builder_addv(job->extra, (const char **)extra);
	return extra;
}

#endif
