/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A binary stream as a trace in the Common Trace Format. */
#ifndef REPORT_CTF_H
#define REPORT_CTF_H

#include "stream.h"

/* The folder must be new or empty.  Reports a failure. */
bool write_ctf(struct stream *stream, const char *folder);

#endif
