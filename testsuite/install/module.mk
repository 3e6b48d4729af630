# SPDX-License-Identifier: GPL-2.0-or-later
# Needs `scripts/setup test release`, and tests what is committed.

.PHONY: check-install check-rpm

check-install: all
	@runtest install/installed.exp

check-rpm: all dist
	@runtest install/rpm.exp
