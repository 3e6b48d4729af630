// SPDX-License-Identifier: GPL-2.0-or-later
#include "guest.h"

#include <glib.h>
#include <sys/stat.h>

struct guest *guest_last(void)
{
	const char *state = g_getenv("XDG_STATE_HOME");
	g_autofree char *path =
		g_build_filename(state && *state ? state : g_get_home_dir(),
				 state && *state ? "" : ".local/state",
				 "stap-deferred/last-guest", NULL);
	g_autofree char *text = NULL;
	g_auto(GStrv) lines = NULL;
	struct guest *guest;
	struct stat status;

	if (!g_file_get_contents(path, &text, NULL, NULL) ||
	    stat(path, &status))
		return NULL;
	lines = g_strsplit(text, "\n", 0);
	if (g_strv_length(lines) < 2)
		return NULL;
	guest = g_new(struct guest, 1);
	*guest = (struct guest){ g_strdup(lines[0]), g_strdup(lines[1]),
				 status.st_mtime };
	return guest;
}

void guest_free(struct guest *guest)
{
	if (!guest)
		return;
	g_free(guest->release);
	g_free(guest->folder);
	g_free(guest);
}
