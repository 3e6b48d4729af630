/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * stap's tables of a program's symbols have no sizes, so each function that was stripped
 * takes the name of the one before it.  This puts a size after the end of each name, where
 * runtime/stap/compat/symbol_sizes.h finds it.
 */
#ifndef RETURNS_SYMBOL_SIZES_H
#define RETURNS_SYMBOL_SIZES_H

/* For the top of the module's main file, if the tables were changed. */
#define SYMBOL_SIZES_MARK "#define DFR_SYMBOL_SIZES 1\n"

/*
 * Gives the new text of stap_symbols.c, or NULL if CODE needs no change.  The programs'
 * paths start from ROOT.
 */
char *symbol_sizes_add(const char *code, const char *root);

#endif
