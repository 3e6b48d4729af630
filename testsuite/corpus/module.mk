# SPDX-License-Identifier: GPL-2.0-or-later

CLEANFILES += testsuite/corpus.out
PASS = 4

.PHONY: corpus corpus-compile corpus-agree

corpus:
	$(MAKE) -k -j1 corpus-compile corpus-agree

# make corpus-compile PASS=2 EXAMPLES="errsnoop iotime" FRESH=1
corpus-compile: all
	$(srcdir)/testsuite/corpus/compile -p $(PASS) $(if $(FRESH),-f) $(EXAMPLES)

corpus-agree: diff-programs
	$(srcdir)/testsuite/corpus/agree $(EXAMPLES)
