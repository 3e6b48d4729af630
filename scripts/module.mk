# SPDX-License-Identifier: GPL-2.0-or-later
# Linting and releases.

.PHONY: lint lint-layers lint-format lint-shell lint-tidy lint-runtime
.PHONY: dist distcheck

lint: lint-layers lint-format lint-shell lint-tidy lint-runtime

lint-layers:
	cd $(srcdir) && scripts/lint-layers runtime src

lint-format lint-shell:
	$(srcdir)/scripts/lint $(@:lint-%=%)

# The flags cover the test programs too.
lint-tidy: config.h
	$(srcdir)/scripts/lint tidy -I$(abs_builddir) -I$(abs_srcdir)/src \
		-I$(abs_srcdir)/runtime $(FUZZ_CPPFLAGS)

lint-runtime: stap-deferred
	$(srcdir)/scripts/lint-runtime ./stap-deferred

TARBALL = $(PACKAGE)-$(VERSION).tar.gz

dist:
	files=$$($(srcdir)/scripts/list-sources) && \
	echo "$$files" | LC_ALL=C sort | tar -czf $(TARBALL) -C $(srcdir) \
		--owner=0 --group=0 --transform='s|^|$(PACKAGE)-$(VERSION)/|S' -T -

# make distcheck DISTCHECK_TESTS=  runs the whole testsuite.
DISTCHECK_TESTS = guest.exp accepted.exp
distcheck: dist
	$(srcdir)/scripts/distcheck $(TARBALL) $(DISTCHECK_TESTS)
