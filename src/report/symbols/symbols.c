// SPDX-License-Identifier: GPL-2.0-or-later
#include "symbols.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/utsname.h>

#include "resolve.h"

/* Output that was last written this near a guest's end is taken for the guest's. */
#define SAME_RUN_SECONDS 10

struct stage {
	struct sink sink, *next;
	struct utsname running;
	struct guest *guest;
	struct kallsyms *kallsyms;
	struct library *library;
	struct programs *programs;
	struct resolver *resolver;
};

static void resolve_line(struct resolver *resolver, struct text_line *line)
{
	for (size_t i = 0; i < line->mentions->len; i++)
		resolve_source(resolver, &g_array_index(line->mentions,
							struct mention, i));
}

static void resolve_outlier(struct resolver *resolver, struct outlier *outlier)
{
	for (size_t i = 0; i < outlier->stacks->len; i++) {
		const struct titled_stack *stack = outlier->stacks->pdata[i];

		for (size_t j = 0; j < stack->lines->len; j++)
			resolve_line(resolver, stack->lines->pdata[j]);
	}
}

/* The first frame of user space is where the task was, and the rest are calls. */
static void resolve_stack(struct resolver *resolver, struct stack *stack)
{
	bool is_return = false;

	for (size_t i = 0; i < stack->frames->len; i++) {
		struct frame *frame = stack->frames->pdata[i];

		resolve_name(resolver, frame, is_return);
		is_return = frame->space != SPACE_KERNEL;
	}
}

static bool take(struct sink *sink, const struct event *event)
{
	struct stage *stage = (struct stage *)sink;

	if (event->kind == EVENT_LINE)
		resolve_line(stage->resolver, event->line);
	else if (event->kind == EVENT_OUTLIER)
		resolve_outlier(stage->resolver, event->outlier);
	else if (event->kind == EVENT_STACK)
		resolve_stack(stage->resolver, event->stack);
	return stage->next->take(stage->next, event);
}

static bool finish(struct sink *sink, bool usable)
{
	struct stage *stage = (struct stage *)sink;
	bool done = stage->next->finish(stage->next, usable);

	resolver_finish(stage->resolver);
	programs_free(stage->programs);
	library_free(stage->library);
	guest_free(stage->guest);
	kallsyms_free(stage->kallsyms);
	g_free(stage);
	return done;
}

static bool came_from_guest(const struct stage *stage,
			    const struct symbol_options *options,
			    const char *path)
{
	const struct guest *guest = stage->guest;
	struct stat saved;

	if (!guest || options->debug_dir || options->vmlinux)
		return false;
	if (options->release)
		return !strcmp(options->release, guest->release) &&
		       !library_has_kernel(stage->library);
	return !library_has_kernel(stage->library) ||
	       (!stat(path, &saved) &&
		labs(saved.st_mtime - guest->ended) <= SAME_RUN_SECONDS);
}

static bool add_named_files(struct stage *stage,
			    const struct symbol_options *options)
{
	if (options->vmlinux &&
	    !library_add_kernel(stage->library, options->vmlinux))
		return false;
	for (char **path = options->modules; path && *path; path++)
		if (!library_add_module(stage->library, *path))
			return false;
	for (char **path = options->programs; path && *path; path++)
		if (!programs_add(stage->programs, *path))
			return false;
	return true;
}

struct sink *symbols_stage(const struct symbol_options *options,
			   const char *path, struct sink *next)
{
	const char *debug_dir = options->debug_dir ?: "/usr/lib/debug";
	struct stage *stage = g_new0(struct stage, 1);

	stage->sink = (struct sink){ take, finish };
	stage->next = next;
	uname(&stage->running);
	stage->guest = guest_last();
	if (options->kallsyms)
		stage->kallsyms = kallsyms_read(options->kallsyms);
	stage->programs = programs_new(debug_dir);
	stage->library = library_new(debug_dir, options->release ?:
							stage->running.release);
	if (came_from_guest(stage, options, path))
		library_use_guest(stage->library, stage->guest);
	stage->resolver = resolver_new(stage->library, stage->programs,
				       stage->kallsyms, options->exact);
	if ((stage->kallsyms || !options->kallsyms) &&
	    add_named_files(stage, options))
		return &stage->sink;
	finish(&stage->sink, false);
	return NULL;
}
