// SPDX-License-Identifier: GPL-2.0-or-later
#include "kernel.h"

#include "driver/host/files.h"

#include <sys/utsname.h>

static const char *arch_of_machine(const char *machine)
{
	static const struct {
		const char *pattern, *arch;
	} names[] = {
		{ "i?86", "i386" },  { "aarch64", "arm64" },
		{ "arm*", "arm" },   { "ppc*", "powerpc" },
		{ "s390x", "s390" }, { "riscv64", "riscv" },
		{ "mips*", "mips" },
	};

	for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
		if (g_pattern_match_simple(names[i].pattern, machine))
			return names[i].arch;
	return machine;
}

static char *release_of_tree(const char *build)
{
	char *text = file_text(build, "include/config/kernel.release");

	return text ? g_strchomp(text) : g_strdup("");
}

/* A build tree apart from its sources has a Makefile that includes theirs. */
static char *source_of_tree(const char *build)
{
	g_autofree char *makefile = file_text(build, "Makefile");
	g_auto(GStrv) parts = NULL;

	if (makefile && !file_exists(build, "source"))
		parts = g_regex_split_simple(
			"^include (/.*)/Makefile$", makefile,
			G_REGEX_MULTILINE | G_REGEX_RAW, 0);
	if (parts && parts[0] && parts[1])
		return g_strdup(parts[1]);
	return g_build_filename(build, "source", NULL);
}

static void kernel_free(void *data)
{
	struct kernel *kernel = data;

	g_free(kernel->release);
	g_free(kernel->arch);
	g_free(kernel->build);
	g_free(kernel->source);
	g_free(kernel->modules);
	g_free(kernel->live_root);
	g_free(kernel);
}

/* NAME is a release or the path of a build tree, as for -r. */
static struct kernel *kernel_new(const char *name, const char *modules,
				 const char *arch)
{
	struct kernel *kernel = g_new0(struct kernel, 1);

	if (name[0] == '/') {
		kernel->release = release_of_tree(name);
		kernel->build = g_strdup(name);
	} else {
		kernel->release = g_strdup(name);
		kernel->build = g_build_filename(modules, name, "build", NULL);
	}
	kernel->in_sysroot =
		name[0] != '/' && !g_str_equal(modules, "/lib/modules");
	kernel->modules = g_build_filename(modules, kernel->release, NULL);
	kernel->arch = g_strdup(arch);
	kernel->source = source_of_tree(kernel->build);
	return kernel;
}

static void add_installed(GPtrArray *kernels, const char *modules,
			  const char *arch)
{
	g_autoptr(GDir) dir = g_dir_open(modules, 0, NULL);
	const char *release;

	while (dir && (release = g_dir_read_name(dir))) {
		g_autofree char *config =
			g_build_filename(release, "build/.config", NULL);

		if (file_exists(modules, config))
			g_ptr_array_add(kernels,
					kernel_new(release, modules, arch));
	}
}

GPtrArray *kernel_candidates(const struct options *options)
{
	GPtrArray *kernels = g_ptr_array_new_with_free_func(kernel_free);
	const char *sysroot = options_value(options, OPT_SYSROOT);
	g_autofree char *modules =
		g_build_filename(sysroot ? sysroot : "/", "lib/modules", NULL);
	const char *name = options_value(options, 'r');
	const char *arch = options_value(options, 'a');
	struct kernel *first;
	struct utsname host;

	uname(&host);
	if (!arch)
		arch = arch_of_machine(host.machine);
	if (!name || !*name)
		name = g_getenv("SYSTEMTAP_RELEASE");
	if (!name && options_find(options, OPT_REMOTE))
		add_installed(kernels, modules, arch);
	if (!kernels->len)
		g_ptr_array_add(kernels, kernel_new(name ? name : host.release,
						    modules, arch));
	first = kernels->pdata[0];
	if (g_str_equal(first->release, host.release) &&
	    g_str_equal(arch, arch_of_machine(host.machine)) && !sysroot &&
	    !options_find(options, OPT_REMOTE))
		first->live_root = g_strdup("/");
	return kernels;
}

char *kernel_header(const struct kernel *kernel, const char *name)
{
	bool x86 = g_str_equal(kernel->arch, "x86_64") ||
		   g_str_equal(kernel->arch, "i386");
	g_autoptr(GString) path = g_string_new(name);
	char *text;

	g_string_replace(path, "ARCH", x86 ? "x86" : kernel->arch, 1);
	text = file_text(kernel->build, path->str);
	return text ? text : file_text(kernel->source, path->str);
}

bool kernel_has_old_housekeeping(const struct kernel *kernel)
{
	g_autofree char *text =
		kernel_header(kernel, "include/linux/sched/isolation.h");

	return text && !strstr(text, "HK_TYPE_");
}

GHashTable *kernel_list_modules(const struct kernel *kernel)
{
	GHashTable *modules =
		g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
	g_autofree char *text = file_text(kernel->modules, "modules.dep");
	g_auto(GStrv) lines = g_strsplit(text ?: "", "\n", -1);

	for (char **line = lines; *line && **line; line++) {
		char *name;

		(*line)[strcspn(*line, ":")] = '\0';
		name = g_strdelimit(g_path_get_basename(*line), "-", '_');
		name[strcspn(name, ".")] = '\0';
		g_hash_table_insert(
			modules, name,
			g_canonicalize_filename(*line, kernel->modules));
	}
	return modules;
}
