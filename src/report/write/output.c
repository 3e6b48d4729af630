// SPDX-License-Identifier: GPL-2.0-or-later
#include "output.h"

#include <err.h>
#include <string.h>

FILE *output_open(const char *path)
{
	FILE *file = strcmp(path, "-") != 0 ? fopen(path, "we") : stdout;

	if (!file)
		warn("cannot create %s", path);
	return file;
}

bool output_close(FILE *file, const char *path)
{
	bool failed = ferror(file);

	if (file == stdout || (!fclose(file) && !failed))
		return true;
	warn("cannot write %s", path);
	return false;
}
