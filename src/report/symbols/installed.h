/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Finds a program or a library of this machine by its name alone. */
#ifndef REPORT_SYMBOLS_INSTALLED_H
#define REPORT_SYMBOLS_INSTALLED_H

/* The path of the ELF file that the shell or the dynamic linker would take, or NULL. */
char *installed_file(const char *name);

#endif
