// SPDX-License-Identifier: GPL-2.0-or-later
#include "types.h"

#include "btf_gaps.h"
#include "btf_tree.h"
#include "driver/cli/policy.h"
#include "driver/guest/vm.h"
#include "driver/host/complain.h"
#include "driver/kernel/debuginfo.h"

#include <stdio.h>

static bool is_asked(const struct options *options, const char *source)
{
	return g_str_equal(options->ours.types ?: "auto", source);
}

/* stap may then download what we cannot find. */
static bool has_server(const struct options *options)
{
	return !options->ours.vm &&
	       (debuginfo_has_server() || options_find(options, OPT_DOWNLOAD));
}

static const char *obstacle_to_btf(const struct options *options,
				   const struct kernel *kernel)
{
	if (!policy_allows_repairs(options))
		return "BTF is read only where this machine compiles for the kernel runtime";
	return btf_tree_obstacle(kernel);
}

static struct types *types_new(char *vmlinux, bool by_btf)
{
	struct types *types = g_new0(struct types, 1);

	types->vmlinux = vmlinux;
	types->by_btf = by_btf;
	return types;
}

void types_free(struct types *types)
{
	g_free(types->vmlinux);
	g_free(types->btf_tree);
	g_free(types);
}

static struct types *fetch_dwarf(const struct command *command,
				 const struct kernel *kernel)
{
	if (!vm_fetch(&command->options, "--debuginfo"))
		return NULL;
	return types_new(debuginfo_find(kernel, command->env), false);
}

struct types *types_choose(const struct command *command,
			   const struct kernel *kernel)
{
	const struct options *options = &command->options;
	char *vmlinux = is_asked(options, "btf") ?
				NULL :
				debuginfo_find(kernel, command->env);
	bool guest = options->ours.vm;
	const char *obstacle;

	if (vmlinux || (is_asked(options, "auto") && has_server(options)))
		return types_new(vmlinux, false);
	if (is_asked(options, "dwarf"))
		return guest && !options->ours.doctor ?
			       fetch_dwarf(command, kernel) :
			       types_new(NULL, false);
	if (guest && !vm_fetch(options, "--btf"))
		return NULL;
	obstacle = obstacle_to_btf(options, kernel);
	if (!obstacle || !is_asked(options, "btf"))
		return types_new(NULL, !obstacle);
	complain("--deferred-types=btf cannot be used: %s", obstacle);
	return NULL;
}

char *types_remedy(const struct options *options, const struct kernel *kernel)
{
	g_autofree char *release = g_path_get_basename(kernel->modules);

	if (options->ours.vm)
		return g_strdup_printf(
			"give --deferred-types=dwarf, which fetches linux-image-%s-dbg",
			release);
	return g_strdup_printf("%srun: sudo apt-get install linux-image-%s-dbg",
			       is_asked(options, "btf") ?
				       "leave out --deferred-types and " :
				       "",
			       release);
}

bool types_can_fetch(const struct types *types, const struct options *options,
		     const struct survey *survey)
{
	return options->ours.vm && is_asked(options, "auto") &&
	       !types->vmlinux && survey_has(survey, M_TYPES);
}

struct types *types_fetch(const struct types *types, struct command *command,
			  const struct kernel *kernel)
{
	remark("the script needs more than BTF can tell, so the kernel's debuginfo is fetched");
	if (types->btf_tree)
		options_drop_last(&command->options, 'r');
	return fetch_dwarf(command, kernel);
}

static bool warn(const struct options *options, const GString *warnings)
{
	if (!warnings->len || options_find(options, 'w'))
		return true;
	fputs(warnings->str, stderr);
	return !options_find(options, 'W') ||
	       complain("-W makes the warnings above fatal");
}

/* A script that needs no types runs as well without. */
static struct types *go_without(const struct options *options,
				const struct survey *survey,
				const GError *error, const char *remedy)
{
	if (is_asked(options, "btf") || survey_has(survey, M_TYPES))
		remark("cannot use the kernel's BTF: %s; or %s", error->message,
		       remedy);
	return is_asked(options, "btf") ? NULL : types_new(NULL, false);
}

static struct types *prepare_btf(struct command *command,
				 const struct kernel *kernel,
				 const struct survey *survey)
{
	struct options *options = &command->options;
	g_autoptr(types_t) types = types_new(NULL, true);
	g_autoptr(GString) warnings = g_string_new(NULL);
	g_autofree char *remedy = types_remedy(options, kernel);
	g_autoptr(GError) error = NULL;
	struct gap_query query = {
		.kernel = kernel,
		.keep_dwarf = !is_asked(options, "btf"),
		.skip_variables = options_find(options, OPT_SKIP_BADVARS),
		.remedy = remedy,
	};
	enum gap worst;

	query.tree = types->btf_tree = btf_tree_prepare(kernel, &error);
	if (!types->btf_tree)
		return go_without(options, survey, error, remedy);
	options_add(options, 'r', "-r", types->btf_tree);
	worst = btf_find_gaps(&query, survey, warnings);
	if (types_can_fetch(types, options, survey) &&
	    (worst >= SURE_GAP || (worst && options_find(options, 'W'))))
		return types_fetch(types, command, kernel);
	if (worst != FATAL_GAP)
		return warn(options, warnings) ? g_steal_pointer(&types) : NULL;
	fputs(warnings->str, stderr);
	return NULL;
}

struct types *types_prepare(struct command *command,
			    const struct kernel *kernel,
			    const struct survey *survey)
{
	g_autoptr(types_t) types = types_choose(command, kernel);

	if (types && types->by_btf)
		return prepare_btf(command, kernel, survey);
	if (types && types_can_fetch(types, &command->options, survey))
		return types_fetch(types, command, kernel);
	return g_steal_pointer(&types);
}
