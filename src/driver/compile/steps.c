// SPDX-License-Identifier: GPL-2.0-or-later
#include "steps.h"

#include <stdio.h>
#include <sys/wait.h>

bool steps_fail(struct steps *steps, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	vdprintf(steps->log, format, args);
	va_end(args);
	dprintf(steps->log, "\n");
	steps->failed = true;
	return false;
}

void steps_start(struct steps *steps, const char *format, ...)
{
	g_autoptr(GError) error = NULL;
	g_autofree char *line = NULL;
	va_list args;
	GPid pid;

	va_start(args, format);
	line = g_strdup_vprintf(format, args);
	va_end(args);
	if (g_spawn_async_with_fds(steps->folder,
				   (char *[]){ "/bin/sh", "-ec", line, NULL },
				   NULL, G_SPAWN_DO_NOT_REAP_CHILD, NULL, NULL,
				   &pid, -1, steps->log, steps->log, &error))
		g_array_append_val(steps->running, pid);
	else
		steps_fail(steps, "%s", error->message);
}

bool steps_wait(struct steps *steps)
{
	for (guint i = 0; i < steps->running->len; i++) {
		int status = 1;

		waitpid(g_array_index(steps->running, GPid, i), &status, 0);
		steps->failed |= status != 0;
	}
	g_array_set_size(steps->running, 0);
	return !steps->failed;
}
