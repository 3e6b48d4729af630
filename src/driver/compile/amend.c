// SPDX-License-Identifier: GPL-2.0-or-later
#include "amend.h"

#include "driver/host/complain.h"
#include "driver/host/files.h"
#include "returns/module.h"
#include "returns/symbol_sizes.h"

#define SYMBOLS "stap_symbols.c"

static bool rewrite(const char *path, const char *text)
{
	g_autoptr(GError) error = NULL;

	return g_file_set_contents_full(path, text, -1,
					G_FILE_SET_CONTENTS_NONE, 0600,
					&error) ||
	       complain("%s", error->message);
}

bool amend(const char *source, const char *root)
{
	g_autofree char *folder = g_path_get_dirname(source);
	g_autofree char *symbols = g_build_filename(folder, SYMBOLS, NULL);
	g_autofree char *tables = file_text(folder, SYMBOLS);
	g_autofree char *sized = symbol_sizes_add(tables ?: "", root);
	g_autoptr(GError) error = NULL;
	g_autofree char *refusal = NULL;
	g_autofree char *marked = NULL;
	g_autofree char *moved = NULL;
	g_autofree char *code = NULL;

	if (!g_file_get_contents(source, &code, NULL, &error))
		return complain("%s", error->message);
	marked = g_strconcat(sized ? SYMBOL_SIZES_MARK : "", code, NULL);
	moved = module_move_returns(marked, root, &refusal);
	if (refusal)
		return complain("%s", refusal);
	return (!sized || rewrite(symbols, sized)) &&
	       ((!sized && !moved) || rewrite(source, moved ?: marked));
}
