# SPDX-License-Identifier: GPL-2.0-or-later
# The flame graph's script, as a C string.

CLEANFILES += flamegraph.js.h

src/report/write/flamegraph.o lint-tidy: flamegraph.js.h

flamegraph.js.h: $(srcdir)/src/report/write/flamegraph.js
	sed 's/[\\"]/\\&/g; s/.*/"&\\n"/' $< >$@
