// SPDX-License-Identifier: GPL-2.0-or-later
#include "demangle.h"

#include <dlfcn.h>
#include <err.h>
#include <glib.h>
#include <stdlib.h>
#include <string.h>

typedef char *demangler_fn(const char *name, char *buffer, size_t *length,
			   int *status);

/* Loaded at the first C++ name: most reports have none. */
static demangler_fn *demangler(void)
{
	static demangler_fn *function;
	static bool tried;
	void *library;

	if (tried)
		return function;
	tried = true;
	library = dlopen("libstdc++.so.6", RTLD_LAZY);
	if (library)
		function = (demangler_fn *)dlsym(library, "__cxa_demangle");
	if (!function)
		warnx("warning: C++ names stay mangled: %s; install libstdc++6",
		      dlerror());
	return function;
}

bool is_mangled(const char *symbol)
{
	return symbol && g_str_has_prefix(symbol, "_Z");
}

char *demangle(const char *symbol)
{
	const char *version = strchr(symbol, '@');
	g_autofree char *name = g_strdup(symbol);
	char *plain = NULL;

	if (version && version != symbol && strcmp(version, "@plt") != 0)
		name[version - symbol] = '\0';
	if (is_mangled(name) && demangler())
		plain = demangler()(name, NULL, NULL, NULL);
	/* GLib's allocator is malloc(). */
	return plain ?: g_steal_pointer(&name);
}
