// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * What embedded C does, judged from the names in it.  Reading at the hit is
 * always right for pure C, so whatever is not recognised is read there.  The
 * lists only say what may also run in the body.
 */
#include "resolve/effects.h"

const struct snapshot snapshots[SNAPSHOT_COUNT] = {
	{ "cpu", 0, TYPE_LONG, false, "" },
	{ "pid", 4, TYPE_LONG, false, "current->tgid" },
	{ "tid", 4, TYPE_LONG, false, "current->pid" },
	{ "execname", 16, TYPE_STRING, false, "current->comm" },
	{ "task_current", 8, TYPE_LONG, false, "(long)current" },
	{ "user_mode", 1, TYPE_LONG, false, "CONTEXT->user_mode_p" },
	{ "uid", 8, TYPE_LONG, false, NULL },
	{ "euid", 8, TYPE_LONG, false, NULL },
	{ "gid", 8, TYPE_LONG, false, NULL },
	{ "egid", 8, TYPE_LONG, false, NULL },
	{ "gettimeofday_ns", 8, TYPE_LONG, true, "_stp_gettimeofday_ns()" },
	{ "get_cycles", 8, TYPE_LONG, true, NULL },
	{ "jiffies", 8, TYPE_LONG, true, NULL },
	{ "local_clock_ns", 8, TYPE_LONG, true, NULL },
	{ "ktime_get_ns", 8, TYPE_LONG, true, NULL },
	[SNAPSHOT_PROCESS] = { "the process", 8, TYPE_LONG, false,
			       "dfr_process()" },
};

static const struct pair pairs[] = {
	{ "print_regs", "put_regs", false, 150 },
	{ "print_backtrace", "put_stack", false, 800 },
	{ "print_backtrace_fileline", "put_stack", false, 800 },
	{ "sprint_backtrace", "put_stack", false, 800 },
	{ "backtrace", "put_stack", false, 800 },
	{ "print_ubacktrace", "put_user_stack", true, 1500 },
	{ "print_ubacktrace_brief", "put_user_stack", true, 1500 },
	{ "print_ubacktrace_fileline", "put_user_stack", true, 1500 },
	{ "sprint_ubacktrace", "put_user_stack", true, 1500 },
	{ "ubacktrace", "put_user_stack", true, 1500 },
};

struct names {
	const char *names;
	unsigned int effects;
};

/* Stock functions that the names in their C would misjudge. */
static const struct names stock_functions[] = {
	{ "pp ppfunc probe_type is_return stp_pid module_name HZ scsi_cmd_to_rq _IS_ZERO_PAGE",
	  0 },
	{ "string_quoted text_str text_strn __gfp_flag_str nfsderror rlimit_from_str "
	  "sock_flags_num2str _fanotify_init_flags_str",
	  E_COSTLY },
	{ "symname symdata symline symfile symfileline", E_COSTLY },
	{ "ctime modname", E_COSTLY | E_FAIL },
	/* Each checks its pointer before it follows it. */
	{ "__get_skb_iphdr atomic_read atomic_long_read rcu_dereference bio_op "
	  "task_max_file_handles task_open_file_handles addr_to_node task_ns_pid "
	  "task_ns_tid task_cwd_path disk_major_from_request disk_minor_from_request",
	  E_CONTEXT | E_MEMORY | E_FAIL },
	{ "task_ns_uid task_ns_euid task_ns_egid",
	  E_CONTEXT | E_MEMORY | E_FAIL },
	{ "_stp_xattr_val_str", E_USER | E_COSTLY },
	{ "get_thread_context_pointer _stp_offset_to_argptr",
	  E_CONTEXT | E_FAIL },
	{ "__vm_area_flags __vm_area_desc_flags __file_lock_flags __file_lock_type "
	  "__p2i_state _utrace_syscall_arg get_inode_from_path",
	  E_CONTEXT | E_MEMORY | E_RAW | E_FAIL },
	{ "kernel_string_quoted kernel_buffer_quoted", E_MEMORY },
	{ "kernel_buffer_quoted_error", E_MEMORY | E_FAIL },
	{ "pn", E_CLONE },
	{ "error", E_FAIL | E_RAISES | E_IMPURE },
	{ "exit", E_EXIT | E_IMPURE },
	{ "abort", E_EXIT | E_RAISES | E_IMPURE },
	{ "log warn system stp_print_binary stp_switch_output_file _stp_switch_output_file",
	  E_OUTPUT | E_IMPURE },
	{ "ftrace", E_STAMPED | E_IMPURE },
	/* It can deadlock at a hit, and never does in the worker. */
	{ "printk", E_STAMPED | E_OUTPUT | E_IMPURE },
	{ "matched matched_str ngroups", E_MATCH | E_COSTLY | E_FAIL },
	{ "randint", E_BODY | E_FAIL | E_IMPURE },
	{ "tokenize", E_TOKENS | E_COSTLY | E_IMPURE },
	{ "print_regs print_backtrace print_backtrace_fileline print_ubacktrace "
	  "print_ubacktrace_brief print_ubacktrace_fileline",
	  E_PRINTS_HIT | E_TEE | E_CLONE | E_IMPURE },
	{ "__set_syscall_pt_regs regparm", E_HIT_STATE | E_FAIL | E_IMPURE },
	{ "set_returnval _set_kretprobe_long _set_kretprobe_string",
	  E_HIT_ACTION | E_FAIL | E_IMPURE },
	{ "user_string_n_warn", E_USER | E_OUTPUT },
	{ "raise panic mdelay udelay dump_stack __set_kregs __set_uregs",
	  E_TARGET_WRITE | E_IMPURE },
};

/* Stock functions that only compute or read, but are not marked pure. */
static const char stock_pure[] =
	"fp_to_string string_to_fp long_to_fp fp_to_long fp_add fp_sub fp_mul fp_div "
	"fp_rem fp_sqrt fp_eq fp_le fp_lt fp32_to_fp64 user_buffer_quoted "
	"user_buffer_quoted_error umodbuildid umodaddr nfsderror vm_fault_contains "
	"__gfp_flag_str module_size __rpc_prot_from_protocol _rtn_local "
	"_plunge_into_tcphdr _stp_valid_task _arch_ptrace_prctl_str _stp_get_arg_ptr "
	"__get_kregs __get_uregs";

static const struct names c_calls[] = {
	{ "if for while switch return sizeof typeof offsetof defined else endif case "
	  "likely unlikely min max min_t max_t clamp_t memset memcpy strlen strlcpy "
	  "strncpy strcmp strncmp strstr strchr isdigit simple_strtol container_of "
	  "STAP_RETURN STAP_VERSION KERNEL_VERSION IS_ERR MAJOR MINOR MKDEV new_decode_dev "
	  "IOPRIO_PRIO_CLASS IOPRIO_PRIO_DATA LOAD_FRAC LOAD_INT PAGE_ALIGN NIP6 NIPQUAD "
	  "S_ISBLK S_ISCHR S_ISDIR S_ISFIFO S_ISLNK S_ISREG S_ISSOCK V KUIDT_INIT "
	  "KGIDT_INIT __kuid_val __kgid_val __stp_sign_extend8 __stp_sign_extend16 "
	  "__stp_sign_extend32 _stp_ntohs be16_to_cpu be32_to_cpu be64_to_cpu cpu_to_be16 "
	  "cpu_to_be32 cpu_to_be64 cpu_to_le16 cpu_to_le32 cpu_to_le64 cputime_to_msecs "
	  "cputime_to_usecs jiffies_to_usecs compat_ptr siginitset sigismember "
	  "sigset_from_compat _stp_convert_utf32 CATCH_DEREF_FAULT f64_add f64_sub f64_mul "
	  "f64_div f64_rem f64_sqrt f64_eq f64_le f64_lt f64_to_i64 i64_to_f64 f32_to_f64 "
	  "f64_to_str str_to_f64 _stp_div64 _stp_mod64",
	  0 },
	{ "snprintf _stp_snprintf strlcat _stp_lookup_str _stp_lookup_str2 "
	  "_stp_lookup_or_str _stp_lookup_or_str2 _stp_sigset_str _stp_sigaction_str",
	  E_COSTLY },
	{ "STAP_ERROR", E_FAIL },
	{ "kread kderef kderef_string kderef_buffer DADDR LPORT",
	  E_MEMORY | E_FAIL },
	{ "uread uderef STP_GET_USER", E_USER | E_FAIL },
	{ "_stp_copy_from_user _stp_strncpy_from_user", E_USER },
	{ "_stp_text_str", E_MEMORY | E_USER | E_COSTLY },
	{ "inet_csk tcp_sk list_entry isprint STP_UTIME_NOW STP_UTIME_OMIT SI_FROMUSER _stp_warn",
	  0 },
	{ "_stp_stack_kernel_sprint _stp_stack_user_sprint",
	  E_CONTEXT | E_TEE | E_COSTLY },
	/* Safe with any argument, but they ask about the task or the CPU. */
	{ "_stp_is_compat_task _stp_current_pt_regs _stp_get_arg32_by_number "
	  "_stp_get_arg64_by_number RREG REG_IP _stp_returnval _stp_stack_kernel_get "
	  "_stp_stack_user_get _stp_snprint_addr _stp_umod_lookup _stp_umodule_relocate "
	  "_stp_kmodule_relocate cpu_clock cpu_online current_user_ns from_kuid_munged "
	  "from_kgid_munged stap_find_vma_map_info is_myproc smp_processor_id "
	  "_stp_gettimeofday_ns syscall_get_arguments _kretprobe_data",
	  E_CONTEXT },
	{ "_stp_task_struct_valid _stp_lookup_bad_addr virt_addr_valid __pa",
	  E_MEMORY },
	{ "_stp_error _stp_printf _stp_print STAP_PRINTF printk", E_UNKNOWN },
};

static const char c_keywords[] =
	"if else for while do switch case default break continue return goto sizeof void "
	"char short int long signed unsigned const static struct int64_t uint64_t int32_t "
	"uint32_t u8 u16 u32 u64 s64 size_t intptr_t uintptr_t STAP_RETVALUE MAXSTRINGLEN";

/* These survive any address, and those follow it unchecked. */
static const char c_checkers[] =
	"kread uread kderef uderef kderef_string kderef_buffer STP_GET_USER sizeof "
	"_stp_copy_from_user _stp_strncpy_from_user _stp_text_str";
static const char c_copiers[] =
	"memset memcpy strlen strlcpy strlcat strncpy strcmp strncmp strstr strchr "
	"simple_strtol snprintf _stp_snprintf sigismember STAP_RETURN STAP_ERROR";

#define WORD G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_"

struct scan {
	const char *at;
	bool stock, has_arguments;
	char word[64], before[64];
	unsigned int brackets; /* those open inside a kread() or a uread() */
	unsigned int guarded, copying; /* inside c_checkers, and c_copiers */
	char assigned[64];	       /* the name before this statement's = */
	GString *pointers;    /* the names that were given a cast's value */
	bool follows, passes; /* a pointer unchecked; one to unknown code */
	unsigned int effects;
};

static const struct names *find_names(const struct names *table, size_t count,
				      const char *name)
{
	for (size_t i = 0; i < count; i++)
		if (is_one_of(name, table[i].names))
			return &table[i];
	return NULL;
}

static const char *skip_past(const char *at, const char *end)
{
	const char *found = strstr(at, end);

	return found ? found + strlen(end) : at + strlen(at);
}

/* Moves to the next word or operator.  False at the end. */
static bool next_word(struct scan *scan)
{
	const char *at = scan->at, *start;

	for (;;) {
		if (g_str_has_prefix(at, "/*") ||
		    (at[0] == '/' && at[1] == '/')) {
			at = skip_past(at + 2, at[1] == '*' ? "*/" : "\n");
		} else if (*at == '"' || *at == '\'') {
			for (start = at++; *at && *at != *start; at++)
				at += at[0] == '\\' && at[1];
			at += !!*at;
		} else if (g_ascii_isspace(*at)) {
			at++;
		} else {
			break;
		}
	}
	start = at;
	while (g_ascii_isalnum(*at) || *at == '_')
		at++;
	if (at == start && *at)
		at += at[0] == '-' && at[1] == '>' ? 2 : 1;
	memcpy(scan->before, scan->word, sizeof(scan->word));
	g_snprintf(scan->word, sizeof(scan->word), "%.*s",
		   (int)MIN(at - start, 63), start);
	scan->at = at;
	return at != start;
}

static void judge_member(struct scan *scan)
{
	bool context = is_one_of(scan->before, "CONTEXT c");
	const char *after = scan->at + strspn(scan->at, WORD " ");
	/* Of kread(&a->b->c), only the last step is checked. */
	bool checked = same(scan->before, "current") ||
		       (scan->brackets && !g_str_has_prefix(after, "->"));

	if (same(scan->before, "THIS"))
		return;
	next_word(scan);
	scan->follows |= !context && !checked && !scan->stock;
	if (!context)
		scan->effects |= scan->stock ? E_MEMORY : E_CONTEXT;
	else if (same(scan->word, "last_error"))
		scan->effects |= E_FAIL;
	else if (!is_one_of(scan->word,
			    "error_buffer last_stmt buf out_str last_match"))
		scan->effects |= E_CONTEXT;
	else if (same(scan->word, "last_match"))
		scan->effects |= E_MATCH;
}

static void judge_word(struct scan *scan)
{
	const char *word = scan->word;
	const struct names *known;

	if (scan->at[strspn(scan->at, " \t")] == '(') {
		known = find_names(c_calls, G_N_ELEMENTS(c_calls), word);
		scan->effects |= known ? known->effects : E_CONTEXT;
		scan->passes |= !known && scan->has_arguments;
	} else if (is_one_of(word, "current jiffies avenrun TASK_SIZE")) {
		scan->effects |= E_CONTEXT;
	} else if (is_one_of(word, c_keywords) ||
		   is_one_of(word, "CONTEXT c THIS") ||
		   g_str_has_prefix(word, "STAP_ARG_")) {
		return;
	} else if (!scan->stock) {
		/* A macro or a variable, which could stand for anything. */
		scan->effects |= E_CONTEXT;
	} else if (!scan->has_arguments &&
		   g_ascii_islower(word[strspn(word, "_")]) &&
		   !g_str_has_prefix(word, "__NR_") &&
		   !is_one_of(word, "_stp_target _stp_pid")) {
		/*
		 * With no argument to work on, it must be reading a variable.
		 */
		scan->effects |= E_CONTEXT;
	}
}

/* Whether this * or [ may follow a pointer, and is no product or declarator. */
static bool dereferences(const struct scan *scan)
{
	char before = scan->before[0];
	char after = scan->at[strspn(scan->at, " \t\n*")];

	if (!scan->has_arguments)
		return false;
	if (same(scan->word, "["))
		return !same(scan->before, "STAP_RETVALUE");
	if (after == ')' || after == '=' || g_ascii_isdigit(after))
		return false;
	return is_one_of(scan->before, "return else do") ||
	       !(g_ascii_isalnum(before) || before == '_');
}

/* Finds an argument that is cast to a pointer and handed to one of c_copiers. */
static void trace_pointers(struct scan *scan)
{
	const char *next = scan->at + strspn(scan->at, " \t\n*");
	bool cast = same(scan->word, "*") && *next == ')' &&
		    !g_str_has_prefix(next + 1, "STAP_RETVALUE");

	if (same(scan->word, "(")) {
		scan->guarded +=
			scan->guarded || is_one_of(scan->before, c_checkers);
		scan->copying +=
			scan->copying || is_one_of(scan->before, c_copiers);
	} else if (same(scan->word, ")")) {
		scan->guarded -= scan->guarded > 0;
		scan->copying -= scan->copying > 0;
	} else if (is_one_of(scan->word, "= ;")) {
		g_strlcpy(scan->assigned,
			  same(scan->word, "=") ? scan->before : "",
			  sizeof(scan->assigned));
	} else if (cast || is_one_of(scan->word, scan->pointers->str)) {
		scan->follows |= scan->copying && !scan->guarded;
		if (*scan->assigned && !scan->guarded &&
		    !same(scan->assigned, "STAP_RETVALUE"))
			g_string_append_printf(scan->pointers, " %s",
					       scan->assigned);
	}
}

static struct scan scan_c(const char *code, bool stock, bool has_arguments)
{
	g_autoptr(GString) pointers = g_string_new("(none)");
	struct scan scan = { .at = code,
			     .stock = stock,
			     .has_arguments = has_arguments,
			     .pointers = pointers };

	while (next_word(&scan)) {
		if (!stock && has_arguments)
			trace_pointers(&scan);
		if (same(scan.word, "->")) {
			judge_member(&scan);
		} else if (g_ascii_isalpha(scan.word[0]) ||
			   scan.word[0] == '_') {
			judge_word(&scan);
		} else if (same(scan.word, "(")) {
			scan.brackets += scan.brackets ||
					 is_one_of(scan.before, "kread uread");
		} else if (same(scan.word, ")")) {
			scan.brackets -= scan.brackets > 0;
		} else if (!stock && is_one_of(scan.word, "* [")) {
			scan.effects |= E_CONTEXT;
			scan.follows |= dereferences(&scan);
		}
	}
	return scan;
}

static unsigned int effects_of_pragmas(const char *code)
{
	return (strstr(code, "/* pragma:read:") ? E_GLOBAL : 0) |
	       (strstr(code, "/* pragma:write:") ? E_GLOBAL_WRITE | E_IMPURE :
						   0);
}

/* The mark says where it runs.  What it may do there is still ours to judge. */
static unsigned int effects_at_hit(const struct scan *scan, bool pure,
				   const struct declaration *function)
{
	/* Ours check their arguments, and change nothing but the hit's record. */
	if (function && g_str_has_prefix(function->name, "deferred_"))
		return E_CONTEXT | E_FAIL | (pure ? 0 : E_HIT_STATE | E_IMPURE);
	return E_CONTEXT | E_FAIL | (pure ? 0 : E_HIT_ACTION | E_IMPURE) |
	       (scan->follows ? E_RAW : 0) | (scan->passes ? E_MAYBE_RAW : 0);
}

/*
 * c is embedded C or @const; function is the one whose whole body it is, or
 * NULL.
 */
static unsigned int effects_of_code(const struct node *c,
				    const struct declaration *function)
{
	bool stock = c->file->origin == FROM_STOCK;
	const char *code = c->text;
	const struct names *known;
	unsigned int impure, effects;
	struct scan scan;

	if (c->kind != N_EMBEDDED) {
		g_autofree char *name =
			g_strdelimit(g_strdup(kid(c, 0)->text), "\"", ' ');

		scan = scan_c(name, stock, false);
		return scan.effects | (stock ? 0 : E_CONTEXT) |
		       (scan.follows ? E_RAW : 0);
	}
	scan = scan_c(code, stock,
		      function ? function->parameters.count > 0 :
				 strstr(code, "STAP_ARG_") != NULL);
	impure = strstr(code, "/* pure */") ? 0 : E_IMPURE;
	if (strstr(code, "/* deferred:body */"))
		return impure ? E_BODY | E_OUTPUT | E_FAIL | impure : E_BODY;
	if (strstr(code, "/* deferred:hit */"))
		return effects_at_hit(&scan, !impure, function);
	if (stock && function) {
		known = find_names(stock_functions,
				   G_N_ELEMENTS(stock_functions),
				   function->name);
		if (known)
			return known->effects;
		if (g_str_has_prefix(function->name, "set_"))
			return E_TARGET_WRITE | impure;
	}
	if (impure &&
	    !(stock && (!function || is_one_of(function->name, stock_pure))))
		return E_UNKNOWN | impure;
	effects = scan.effects | (scan.follows || scan.passes ? E_RAW : 0);
	/* One that cannot even fail leaves no trace, whatever it is marked. */
	return effects & E_FAIL ? effects | impure : effects;
}

/* The user's C may hand the context to a function that we have not seen. */
static bool may_read_any_register(const struct node *c,
				  const struct declaration *function)
{
	if (c->file->origin != FROM_STOCK)
		return g_regex_match_simple("regs|register|CONTEXT\\s*[,);]",
					    c->text, G_REGEX_RAW, 0);
	if (function &&
	    is_one_of(
		    function->name,
		    "addr registers_valid probemod probefunc returnval returnstr _stp_arg2"))
		return false;
	return strstr(c->text, "kregs") ||
	       strstr(c->text, "_stp_stack_kernel_get");
}

unsigned int effects_of_c(const struct node *c,
			  const struct declaration *function)
{
	return effects_of_code(c, function) | effects_of_pragmas(c->text) |
	       (may_read_any_register(c, function) ? E_REGISTERS : 0);
}

int snapshot_index(const struct declaration *function)
{
	if (function->file->origin != FROM_STOCK || function->parameters.count)
		return -1;
	for (int i = 0; i < SNAPSHOT_COUNT; i++)
		if (same(function->name, snapshots[i].name))
			return i;
	return -1;
}

/* The runtime shows a body the mappings as they stood at its hit. */
bool names_user_addresses(const struct declaration *function)
{
	return function->file->origin == FROM_STOCK &&
	       is_one_of(
		       function->name,
		       "usymname usymdata usymline usymfile usymfileline umodname");
}

const struct pair *pair_for(const struct declaration *function)
{
	if (function->file->origin != FROM_STOCK || function->parameters.count)
		return NULL;
	for (size_t i = 0; i < G_N_ELEMENTS(pairs); i++)
		if (same(function->name, pairs[i].name))
			return &pairs[i];
	return NULL;
}
