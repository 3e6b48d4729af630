// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Writes a batch of random probe bodies for compare: generate SEED [BODIES]
 *
 * Every body must print the same inline and deferred.  A read is late when its
 * address depends on a changing global, so the generator keeps two kinds of
 * value apart.  "Hit" values follow from the hit alone, and only they address
 * the workload's memory, which changes at once.  "Mixed" values may depend on
 * anything, and address only memory that stays put.
 */
#include <glib.h>
#include <stdbool.h>
#include <stdio.h>

#define DEFAULT_BODIES 24
#define HELPERS 8
#define LOCALS 2
#define GLOBALS 2
#define STATEMENT_DEPTH 3
#define EXPRESSION_DEPTH 2

#define ONE_OF(...)                                                   \
	({                                                            \
		static const char *const choices[] = { __VA_ARGS__ }; \
		choices[roll(G_N_ELEMENTS(choices))];                 \
	})

enum kind {
	HIT,
	MIXED
};

struct scope {
	const char *tag; /* what starts each line of output, as an expression */
	const char *size; /* the length of the write */
	int callable;	  /* helpers below this number may be called */
	int loops;	  /* how many loops are open */
	int hit_loops;	  /* how many of those have a hit value as counter */
	int depth;
	enum kind widest; /* HIT where no mixed value may steer or fault */
	bool steered;	  /* a mixed value may decide if this runs */
	bool in_helper;
};

static GRand *dice;

static int roll(int sides)
{
	return g_rand_int_range(dice, 0, sides);
}

static enum kind helper_kind(int helper)
{
	return helper % 2 ? MIXED : HIT;
}

static enum kind any_kind(const struct scope *scope)
{
	return roll(2) ? scope->widest : HIT;
}

static void number(const struct scope *scope, enum kind kind, int depth);
static void block(struct scope scope);

/* A message, or NULL; the link after NULL is a fault. */
static void pointer(const struct scope *scope, int depth)
{
	switch (roll(depth ? 8 : 6)) {
	case 6:
		printf("@message(");
		pointer(scope, depth - 1);
		printf(")->next");
		break;
	case 7:
		printf("(");
		number(scope, HIT, depth - 1);
		printf(" %% 2 ? p : q)");
		break;
	default:
		printf("%s", ONE_OF("p", "p", "q"));
	}
}

static void string(const struct scope *scope, enum kind kind, int depth)
{
	switch (roll(depth ? 9 : 4)) {
	case 0:
		printf("%s", ONE_OF("\"first\"", "\"wl-exit\"", "\"50%\\\"\""));
		break;
	case 1:
		printf("execname()");
		break;
	case 2:
		printf("%s", kind == HIT ? "hs" : ONE_OF("ms", "last_text"));
		break;
	case 3:
		printf("user_string(");
		pointer(scope, depth);
		printf(")");
		break;
	case 4:
		printf("user_string(@message(");
		pointer(scope, depth - 1);
		printf(")->note%s)", ONE_OF("", ", \"none\""));
		break;
	case 5:
		printf("(");
		string(scope, kind, depth - 1);
		printf(" . ");
		string(scope, kind, depth - 1);
		printf(")");
		break;
	case 6:
		printf("sprintf(\"%%x\", ");
		number(scope, kind, depth - 1);
		printf(")");
		break;
	case 7:
		printf("substr(");
		string(scope, kind, depth - 1);
		printf(", %d, 4)", roll(3));
		break;
	default:
		printf("(");
		number(scope, kind, depth - 1);
		printf(" ? ");
		string(scope, kind, depth - 1);
		printf(" : ");
		string(scope, kind, depth - 1);
		printf(")");
	}
}

static void hit_leaf(const struct scope *scope, int depth)
{
	switch (roll(7)) {
	case 0:
		/* From bare literals stap makes C that gcc warns about. */
		printf("(set_by_begin + %d)", roll(9));
		break;
	case 1:
		printf("%s", scope->size);
		break;
	case 2:
		printf("%s", ONE_OF("cpu()", "tid()", "euid()", "ppid()",
				    "task_nice(task_current())"));
		break;
	case 3:
	case 4:
		if (scope->hit_loops && roll(2))
			printf("i%d", roll(scope->hit_loops));
		else
			printf("h%d", roll(LOCALS));
		break;
	default:
		printf("@message(");
		pointer(scope, depth);
		printf(")->%s", ONE_OF("serial", "serial", "delta", "port",
				       "level", "values[2]"));
	}
}

static void mixed_leaf(const struct scope *scope)
{
	switch (roll(scope->loops ? 8 : 6)) {
	case 0:
	case 1:
		printf("m%d", roll(LOCALS));
		break;
	case 2:
		printf("g%d", roll(GLOBALS));
		break;
	case 3:
		printf("%s", ONE_OF("++g0", "g1--", "(m0 += 3)"));
		break;
	case 4:
		printf("%s", ONE_OF("table[cpu()]", "([(h0 & 7)] in table)"));
		break;
	case 5:
		printf("kernel_char(steady + (g%d & 3))", roll(GLOBALS));
		break;
	default:
		printf("i%d", roll(scope->loops));
	}
}

static void call(const struct scope *scope, enum kind kind, int depth)
{
	int helper = scope->callable ? roll(scope->callable) : -1;

	if (helper < 0) {
		hit_leaf(scope, depth);
		return;
	}
	if (helper_kind(helper) > kind)
		helper--;
	printf("helper%d(%s, steady, ", helper, scope->tag);
	pointer(scope, depth);
	printf(", ");
	number(scope, HIT, depth);
	printf(", ");
	number(scope, helper_kind(helper), depth);
	printf(")");
}

static void number(const struct scope *scope, enum kind kind, int depth)
{
	switch (depth ? roll(12) : 0) {
	case 0:
	case 1:
	case 2:
		if (kind == MIXED && roll(3))
			mixed_leaf(scope);
		else
			hit_leaf(scope, depth);
		break;
	case 3:
		call(scope, kind, depth - 1);
		break;
	case 4:
		printf("(");
		string(scope, kind, depth - 1);
		printf(" %s ", ONE_OF("==", "!=", "<"));
		string(scope, kind, depth - 1);
		printf(")");
		break;
	case 5:
		printf("(");
		number(scope, kind, depth - 1);
		printf(" ? ");
		number(scope, kind, depth - 1);
		printf(" : ");
		number(scope, kind, depth - 1);
		printf(")");
		break;
	case 6:
		printf("(");
		number(scope, kind, depth - 1);
		printf(" %s)", ONE_OF("& 0xff", "& 0xffff", "% 3", ">> 2"));
		break;
	case 7:
		printf("@message(p)->values[");
		number(scope, HIT, depth - 1);
		printf(" & 3]");
		break;
	default:
		printf("(");
		number(scope, kind, depth - 1);
		printf(" %s ", ONE_OF("+", "-", "* 3 +", "^", "/", "<",
				      "==", "&&", "&&", "||", "||"));
		number(scope, kind, depth - 1);
		printf(")");
	}
}

static void indent(const struct scope *scope)
{
	for (int i = 0; i <= scope->depth; i++)
		putchar('\t');
}

static void print_statement(const struct scope *scope)
{
	bool text = !roll(3);

	printf("printf(\"%%s: %d %s\\n\", %s, ", roll(1000), text ? "%s" : "%d",
	       scope->tag);
	if (text)
		string(scope, any_kind(scope), EXPRESSION_DEPTH);
	else
		number(scope, any_kind(scope), EXPRESSION_DEPTH);
	printf(")");
}

static void hit_assignment(const struct scope *scope)
{
	switch (roll(4)) {
	case 0:
		printf("q = ");
		pointer(scope, EXPRESSION_DEPTH);
		break;
	case 1:
		printf("hs = ");
		string(scope, HIT, EXPRESSION_DEPTH);
		break;
	default:
		printf("h%d ", roll(LOCALS));
		printf("%s ", ONE_OF("=", "+=", "^="));
		number(scope, HIT, EXPRESSION_DEPTH);
	}
}

static void mixed_assignment(const struct scope *scope)
{
	if (roll(4)) {
		/*
		 * A store in an array faults or not as other hits have filled
		 * it.
		 */
		if (scope->widest == MIXED && !roll(4))
			printf("table[h0 & 7] += ");
		else
			printf("%s ",
			       ONE_OF("m0 =", "m1 +=", "g0 +=", "g1 ^="));
		number(scope, any_kind(scope), EXPRESSION_DEPTH);
	} else {
		printf("%s ", ONE_OF("ms =", "ms .=", "last_text ="));
		string(scope, any_kind(scope), EXPRESSION_DEPTH);
	}
}

/* Prints "if (...) " and returns the scope of what it guards. */
static struct scope guard(struct scope scope)
{
	enum kind kind = any_kind(&scope);

	printf("if (");
	number(&scope, kind, roll(EXPRESSION_DEPTH + 1));
	printf("%s) ", ONE_OF("", " % 2", " % 3 == 1"));
	scope.steered |= kind == MIXED;
	return scope;
}

static void jump(const struct scope *scope)
{
	guard(*scope);
	if (scope->loops && roll(3)) {
		printf("%s", ONE_OF("break", "continue"));
	} else if (!roll(3)) {
		printf("error(");
		string(scope, any_kind(scope), 1);
		printf(")");
	} else if (scope->in_helper) {
		printf("return ");
		number(scope, scope->widest, 1);
	} else {
		printf("next");
	}
}

static void branch(const struct scope *scope)
{
	struct scope inner = guard(*scope);

	block(inner);
	if (roll(2)) {
		printf(" else ");
		block(inner);
	}
}

static void loop(struct scope scope)
{
	int i = scope.loops;
	bool counted = roll(2);

	/* Either the hit decides every turn, or no hit value is assigned. */
	if (!scope.steered && roll(2))
		scope.widest = HIT;
	else
		scope.steered = true;

	if (counted)
		printf("for (i%d = 0; i%d < (", i, i);
	else
		printf("i%d = 0; while (i%d++ < (", i, i);
	number(&scope, any_kind(&scope), 1);
	if (counted)
		printf(" & 3); i%d++) ", i);
	else
		printf(" & 3)) ");
	scope.loops++;
	if (!scope.steered)
		scope.hit_loops = scope.loops;
	block(scope);
}

/*
 * A fault decides which assignments run, so either no mixed value may cause
 * one, or no hit value may be assigned.
 */
static void attempt(struct scope scope)
{
	if (scope.widest == MIXED && roll(2))
		scope.steered = true;
	else
		scope.widest = HIT;
	printf("try ");
	block(scope);
	printf(" catch ");
	if (roll(2))
		block(scope);
	else
		printf("(why) { printf(\"%%s: %%s\\n\", %s, why) }", scope.tag);
}

static void statement(const struct scope *scope)
{
	int choice = roll(scope->depth < STATEMENT_DEPTH ? 13 : 9);

	indent(scope);
	if (choice < 3)
		print_statement(scope);
	else if (choice < 6 && !scope->steered)
		hit_assignment(scope);
	else if (choice < 8)
		mixed_assignment(scope);
	else if (choice == 8)
		jump(scope);
	else if (choice < 11)
		branch(scope);
	else if (choice == 11)
		loop(*scope);
	else
		attempt(*scope);
	printf(";\n");
}

static void block(struct scope scope)
{
	printf("{\n");
	scope.depth++;
	for (int count = 1 + roll(3); count; count--)
		statement(&scope);
	scope.depth--;
	indent(&scope);
	printf("}");
}

static void helper(int index)
{
	const struct scope scope = {
		.tag = "tag",
		.size = "h1",
		/* Two levels of calls keep a record below its size limit. */
		.callable = index < 2 ? 0 : 2,
		.widest = helper_kind(index),
		.in_helper = true,
	};
	struct scope shallow = scope;

	printf("\nfunction helper%d:long(tag:string, steady:long, p:long, h0:long, m0:long)\n{\n",
	       index);
	printf("\tq = p; h1 = 1; m1 = 0; hs = \"h\"; ms = \"m\";\n");
	shallow.depth = STATEMENT_DEPTH - 1;
	for (int count = 1 + roll(3); count; count--)
		statement(&shallow);
	printf("\treturn ");
	number(&scope, scope.widest, EXPRESSION_DEPTH);
	printf("\n}\n");
}

/*
 * Each prologue sets p to the message and steady to a constant kernel string.
 */
static const struct point {
	const char *point, *prologue, *size;
} points[] = {
	{ "kernel.function(\"vfs_write\")",
	  "@only_ours; p = $buf; steady = $file->f_inode->i_sb->s_type->name",
	  "$count" },
	{ "kernel.function(\"vfs_write\").return",
	  "@only_ours; p = @entry($buf); steady = @entry($file->f_inode->i_sb->s_type->name)",
	  "$return" },
	{ "random.alias", "p = message", "size" },
	{ "random.filtered", "p = message", "size" },
};

static void body(unsigned int seed, int index)
{
	const struct point *point = &points[roll(G_N_ELEMENTS(points))];
	g_autofree char *name = g_strdup_printf("body-%u-%d", seed, index);
	g_autofree char *tag = g_strdup_printf("\"%s\"", name);
	const struct scope scope = {
		.tag = tag,
		.size = point->size,
		.callable = HELPERS,
		.depth = 1,
		.widest = MIXED,
	};

	printf("\n# case: %s\nprobe %s.deferred {\n\t%s;\n", name, point->point,
	       point->prologue);
	/* Some hit passes each of these. */
	if (roll(2))
		printf("\tif (%s) next;\n",
		       ONE_OF("cpu() == 1", "execname() != \"workload\"",
			      "@message(p)->serial % 4 == 1"));
	printf("\tprintf(\"%s: hit\\n\");\n", name);
	printf("\tq = p; h0 = %s; h1 = 2; m0 = g0; m1 = 0; hs = \"h\"; ms = \"m\";\n",
	       point->size);
	printf("\ttry {\n");
	for (int count = 3 + roll(3); count; count--)
		statement(&scope);
	printf("\t\tprintf(\"%s: %%d %%d %%d %%d %%s %%s %%p\\n\", h0, h1, m0, m1, hs, ms, q)\n",
	       name);
	printf("\t} catch (why) {\n\t\tprintf(\"%s: %%s\\n\", why)\n\t}\n}\n",
	       name);
}

static const char preamble[] =
	"# workload: messages\n"
	"# options: -w -DMAXSTRINGLEN=128 -DMAXACTION=100000\n"
	"global g0 = 1, g1 = 2, last_text = \"\", table, set_by_begin\n"
	"probe begin { table[0] = 1; set_by_begin = -1 }\n"
	"probe random.alias = kernel.function(\"vfs_write\") {\n"
	"\t@only_ours\n"
	"\tmessage = $buf; size = $count\n"
	"\tsteady = $file->f_inode->i_sb->s_type->name\n"
	"}\n"
	"probe random.filtered = random.alias { if (size == 5) next; size *= 3 }\n";

int main(int argc, char **argv)
{
	guint64 seed, bodies = DEFAULT_BODIES;

	if (argc < 2 || argc > 3 ||
	    !g_ascii_string_to_unsigned(argv[1], 10, 0, G_MAXUINT32, &seed,
					NULL) ||
	    (argc == 3 && !g_ascii_string_to_unsigned(argv[2], 10, 1, 100000,
						      &bodies, NULL))) {
		fprintf(stderr, "usage: generate SEED [BODIES]\n");
		return 2;
	}

	dice = g_rand_new_with_seed(seed);
	fputs(preamble, stdout);
	for (int i = 0; i < HELPERS; i++)
		helper(i);
	for (int i = 0; i < (int)bodies; i++)
		body(seed, i);
	g_rand_free(dice);
	return 0;
}
