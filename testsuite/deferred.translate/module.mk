# SPDX-License-Identifier: GPL-2.0-or-later

CHECK_PROGRAMS += testsuite/deferred.translate/translate-files

testsuite/deferred.translate/translate-files: \
		testsuite/deferred.translate/translate-files.c $(TRANSLATOR_OBJECTS)
	@mkdir -p $(@D)
	$(CC) $(ALL_CPPFLAGS) $(ALL_CFLAGS) $(LDFLAGS) -o $@ $^ $(GLIB_LIBS)
