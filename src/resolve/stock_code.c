// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Recognizes the code of SystemTap 4.8 to 5.6, against which cfacts.c and
 * stock_functions.c were checked.  A function is known by its text, and an alias
 * by its file's name.  Any other code, a local addition or a later release's
 * change, is judged as strictly as the user's C, whichever folder it is in.
 */
#include "resolve/library.h"

#include <stdlib.h>

/* The fuzzer has small tapsets of its own. */
#ifndef STOCK_BODIES
#define STOCK_BODIES "stock_bodies.inc"
#endif

/* In the order of strcmp().  CONTRIBUTING.md says how to add a release's. */
static const char *const bodies[] = {
#include STOCK_BODIES
};

static const char audited[] =
	"ansi argv atomic aux_syscalls context context-caller context-envvar "
	"context-symbols context-unwind conversions conversions-guru ctime "
	"dentry dev endian errno floatingpoint guru-delay guru-signal indent "
	"indent-default inet inet_sock init input ioblock ioscheduler ip "
	"ipmib ipmib-filter-default irq java json kprocess kretprobe linuxmib "
	"linuxmib-filter-default livepatch loadavg logging memory netfilter "
	"networking nfs nfs_proc nfsd nfsderrno null oneshot panic perf pn "
	"proc_mem prometheus pstrace python python2 python3 queue_stats "
	"random rcu regex registers rlimit rpc scheduler scsi signal socket "
	"speculative stap_staticmarkers stopwatch string switchfile "
	"syscall_any syscall_num syscall_table syscalls_cfg_trunc system "
	"target_set task task_ancestry task_time tcp tcpmib "
	"tcpmib-filter-default this timers timestamp timestamp_gtod "
	"timestamp_monotonic tls tokenize tty tzinfo ucontext "
	"ucontext-symbols ucontext-unwind uconversions uconversions-guru udp "
	"utrace vfs";

bool is_stock_file(const struct source *tapset)
{
	g_autofree char *name = g_path_get_basename(tapset->tail);

	if (g_str_has_prefix(tapset->tail, PATH_FOLDER))
		return false;
	/* One for each system call. */
	if (g_str_has_prefix(name, "sysc_"))
		return true;
	*strrchr(name, '.') = '\0';
	return is_one_of(name, audited);
}

const char *fingerprint(struct unit *unit, const struct token *name,
			const struct token *last)
{
	g_autofree char *sum = NULL;

	/* Then a macro has put the function together. */
	if (name->source != last->source || name->offset > last->offset)
		return "";
	sum = g_compute_checksum_for_string(
		G_CHECKSUM_MD5, name->source->text + name->offset,
		last->offset + last->length - name->offset);
	return unit_printf(unit, "%s %.16s", name->text, sum);
}

static int compare_with_body(const void *key, const void *body)
{
	return strcmp(key, *(const char *const *)body);
}

static void set_stock(struct node *node, bool stock)
{
	struct node *child;

	node->stock = stock;
	each_kid(child, node)
		set_stock(child, stock);
}

void recognize_functions(struct unit *unit, const struct source *tapset)
{
	const struct declaration *function;

	each(function, tapset->declarations) {
		bool known;

		if (function->kind != D_FUNCTION)
			continue;
		known = bsearch(
			fingerprint(unit, function->token, function->last),
			bodies, G_N_ELEMENTS(bodies), sizeof(*bodies),
			compare_with_body);
		if (known != is_stock(function))
			set_stock(function->body, known);
	}
}
