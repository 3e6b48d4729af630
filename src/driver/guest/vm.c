// SPDX-License-Identifier: GPL-2.0-or-later
#include "vm.h"

#include "driver/cli/policy.h"
#include "driver/host/complain.h"
#include "driver/host/files.h"
#include "driver/host/paths.h"
#include "driver/kernel/kernel.h"
#include "driver/stap/child.h"
#include "driver/stap/converter.h"

#include <errno.h>
#include <signal.h>
#include <sys/prctl.h>
#include <unistd.h>

/* The remote that is this machine.  stap adds `-r 0:direct:` for staprun. */
#define LOOPBACK "direct:"

/*
 * Keeps the guest's standard output for the stream, and gives the command of -c stderr
 * in its place.  A port opens only once at a time, so the shell must let go of it.
 */
#define STREAM_ALONE "exec \"$0\" -o \"$(readlink /proc/$$/fd/1)\" \"$@\" >&2"

#define HAS_OWN_KERNEL "the guest's kernel is chosen with --vm=KERNEL"
#define NOT_IN_GUEST "this machine's processes are not in the guest; use -c CMD"

static const struct conflict {
	int id;
	bool at_run_only;
	const char *reason;
} conflicts[] = {
	{ 'r', false, HAS_OWN_KERNEL },
	{ 'a', false, HAS_OWN_KERNEL },
	{ 'i', false, "a guest lasts for one script" },
	{ 'x', true, NOT_IN_GUEST },
	{ 'F', true,
	  "the guest ends when staprun returns; use --deferred-mode=recorder, or -o with -S" },
	{ OPT_ALL_MODULES, false,
	  "it lists this machine's modules; name the guest's with -d" },
	{ OPT_MONITOR, true, "the guest has no terminal" },
	{ OPT_NAMESPACES, true, NOT_IN_GUEST },
	{ OPT_REMOTE, false, "each says where the script runs; give only one" },
	{ OPT_SYSROOT, false, "the guest sees this machine's own files" },
	{ OPT_TMPDIR, true,
	  "stap refuses it for a run elsewhere; use -k, or set TMPDIR" },
};

static bool check_output(const struct options *options)
{
	const char *file = options_value(options, 'o');
	g_autofree char *folder = file ? g_path_get_dirname(file) : NULL;

	if (!file && options_find(options, 'b'))
		return complain(
			"-b with --vm needs -o FILE: the guest cannot write to the current folder");
	if (file && access(access(file, F_OK) ? folder : file, W_OK))
		return complain("cannot write %s: %s", file, g_strerror(errno));
	return true;
}

static bool check_options(const struct options *options)
{
	bool runs = options_reach_run(options);

	for (size_t i = 0; i < G_N_ELEMENTS(conflicts); i++) {
		const struct stap_option *option =
			options_find(options, conflicts[i].id);

		/* Our own -r comes later, and overrides the rc file's. */
		if (!option || (option->id == 'r' && option->from_rc))
			continue;
		if (runs || !conflicts[i].at_run_only)
			return complain("%s cannot be used with --vm: %s",
					option->word, conflicts[i].reason);
	}
	if (runs && !policy_is_kernel_runtime(options))
		return complain(
			"only --runtime=kernel can be used with --vm: the guest runs staprun");
	return !runs || check_output(options);
}

static void die_with_parent(G_GNUC_UNUSED void *data)
{
	prctl(PR_SET_PDEATHSIG, SIGTERM);
}

/* Gives lines of NAME=VALUE.  The launcher reports its own failures. */
static char **describe_kernel(const char *kernel, const char *more)
{
	g_autofree char *launcher = path_of_vm_launcher();
	const char *argv[] = { launcher,     "--kernel", kernel,
			       "--describe", more,	 NULL };
	g_autoptr(GError) error = NULL;
	g_autofree char *output = NULL;
	int status;

	if (!g_spawn_sync(NULL, (char **)argv, NULL, G_SPAWN_DEFAULT,
			  die_with_parent, NULL, &output, NULL, &status,
			  &error)) {
		complain("%s; reinstall stap-deferred", error->message);
		return NULL;
	}
	return status ? NULL : g_strsplit(output, "\n", -1);
}

bool vm_fetch(const struct options *options, const char *what)
{
	g_auto(GStrv) facts = describe_kernel(options->ours.vm, what);

	return facts;
}

GPtrArray *vm_prepare(struct options *options, char ***env)
{
	const char *chosen = g_getenv("SYSTEMTAP_DEBUGINFO_PATH");
	g_autofree char *search = NULL;
	g_auto(GStrv) facts = NULL;
	const char *build, *debuginfo, *modules;
	struct kernel *kernel;
	GPtrArray *kernels;

	facts = check_options(options) ?
			describe_kernel(options->ours.vm, NULL) :
			NULL;
	if (!facts)
		return NULL;
	build = g_environ_getenv(facts, "build");
	debuginfo = g_environ_getenv(facts, "debuginfo");
	modules = g_environ_getenv(facts, "modules");
	if (!build || !debuginfo) {
		complain("stap-deferred-vm did not describe the kernel '%s'",
			 options->ours.vm);
		return NULL;
	}
	if (g_environ_getenv(facts, "arch") && options->ours.vm_serial) {
		complain(
			"--vm-serial cannot be used with an arm64 guest, whose one port is ttyAMA0");
		return NULL;
	}
	options_add(options, 'r', "-r", build);
	if (g_environ_getenv(facts, "arch")) {
		options_add(options, 'a', "-a",
			    g_environ_getenv(facts, "arch"));
		options_add(options, 'B', "-B", "CROSS_COMPILE=" ARM64_TOOLS);
	}
	search = g_strjoin(":", debuginfo, chosen, NULL);
	*env = g_environ_setenv(*env, "SYSTEMTAP_DEBUGINFO_PATH", search, true);
	/* Another run may meanwhile point the flavour's name at a newer kernel. */
	if (modules) {
		g_free(options->ours.vm);
		options->ours.vm = g_path_get_basename(modules);
	}
	kernels = kernel_candidates(options);
	kernel = kernels->pdata[0];
	g_free(kernel->live_root);
	kernel->live_root = g_strdup(g_environ_getenv(facts, "btf"));
	g_free(kernel->modules);
	kernel->modules = g_strdup(modules ?: build);
	return kernels;
}

/*
 * With a remote, stap asks neither for a matching kernel nor for privileges.
 * With this one it then calls our shim, with all that staprun must be told.
 */
void vm_force_run(struct options *options)
{
	options_add(options, OPT_REMOTE, "--remote", LOOPBACK);
}

static void add_pair(GStrvBuilder *argv, const char *option, const char *value)
{
	g_strv_builder_add(argv, option);
	g_strv_builder_add(argv, value);
}

static void add_machine(GStrvBuilder *argv, const struct settings *ours)
{
	guint64 ports = g_ascii_strtoull(ours->vm_serial ?: "0", NULL, 10);

	add_pair(argv, "--kernel", ours->vm);
	if (ours->vm_cpus)
		add_pair(argv, "--cpus", ours->vm_cpus);
	if (ours->vm_append)
		add_pair(argv, "--append", ours->vm_append);
	while (ports--) {
		add_pair(argv, "--qemu", "-serial");
		add_pair(argv, "--qemu", "null");
	}
}

/* FILE is the host's name for the output, and STAND_IN is the guest's, or NULL. */
static void add_arguments(GStrvBuilder *argv, char *const *words,
			  const char *file, const char *stand_in)
{
	for (; *words; words++) {
		if (g_str_equal(*words, "-r") &&
		    !g_strcmp0(words[1], "0:" LOOPBACK)) {
			words++;
		} else if (file && g_str_equal(*words, "-o") &&
			   !g_strcmp0(words[1], file)) {
			if (stand_in)
				add_pair(argv, "-o", stand_in);
			words++;
		} else {
			g_strv_builder_add(argv, *words);
		}
	}
}

/* -S, -b and strftime() formats make several files, or other names. */
static bool collect_output(const char *from, const char *file)
{
	g_autofree char *folder = g_path_get_dirname(file);
	g_autoptr(GPtrArray) names = tree_list(from);

	for (guint i = 0; i < names->len; i++) {
		const char *name = names->pdata[i];
		g_autofree char *source = g_build_filename(from, name, NULL);
		g_autofree char *target = g_build_filename(folder, name, NULL);

		if (!strchr(name, '/') && !file_copy(source, target))
			return complain("cannot write %s: %s", target,
					g_strerror(errno));
	}
	return true;
}

int vm_run(const struct options *options, const struct workspace *workspace,
	   const char *staprun, char *const *arguments)
{
	const char *file = options_value(options, 'o');
	bool converts = converter_is_wanted(options),
	     shares = file && !converts;
	g_autofree char *launcher = path_of_vm_launcher();
	g_autofree char *share = g_build_filename(workspace->path, "out", NULL);
	g_autofree char *files = g_build_filename(share, "files", NULL);
	g_autofree char *name = g_path_get_basename(file ? file : "");
	g_autofree char *stand_in = g_build_filename(files, name, NULL);
	g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
	g_auto(GStrv) argv = NULL;
	int status;

	g_strv_builder_add(builder, launcher);
	add_machine(builder, &options->ours);
	/* Not FILE's own folder, which the guest must not be able to change. */
	if (shares) {
		g_mkdir_with_parents(files, 0700);
		add_pair(builder, "--out", share);
	}
	g_strv_builder_add(builder, "--");
	if (converts)
		g_strv_builder_add_many(builder, "bash", "-c", STREAM_ALONE,
					NULL);
	g_strv_builder_add(builder, staprun);
	add_arguments(builder, arguments, file, shares ? stand_in : NULL);
	argv = g_strv_builder_end(builder);

	status = child_run(argv, environ, &workspace->watcher);
	if (shares && !collect_output(files, file))
		return STATUS_FAILED;
	return status;
}
