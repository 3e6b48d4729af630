// SPDX-License-Identifier: GPL-2.0-or-later
#include "classes.h"

#include <string.h>

/* Some 100,000 classes. */
#define MAX_BYTES (256 << 20)

static void class_free(void *data)
{
	struct class *class = data;

	for (int i = 0; i < CLASS_PARTS; i++)
		g_free(class->parts[i]);
	g_string_free(class->format.text, true);
	g_strfreev(class->names);
	g_free(class->title);
	g_free(class);
}

/* "$file->f_pos" gives file_f_pos, and "pid()" gives pid. */
static char *identifier(const char *expression, char *const *taken)
{
	g_autoptr(GString) name = g_string_new(NULL);
	size_t length;

	for (const char *at = expression; *at; at++) {
		if (g_ascii_isalnum(*at))
			g_string_append_c(name, *at);
		else if (name->len && name->str[name->len - 1] != '_')
			g_string_append_c(name, '_');
	}
	if (!g_ascii_isalpha(name->str[0]))
		g_string_prepend(name, "value_");
	length = name->len - g_str_has_suffix(name->str, "_");
	g_string_truncate(name, length);
	for (int i = 2; g_strv_contains((const char *const *)taken, name->str);
	     i++)
		g_string_append_printf(g_string_truncate(name, length), "_%d",
				       i);
	return g_strdup(name->str);
}

static bool read_arguments(struct class *class)
{
	g_auto(GStrv) expressions =
		g_strsplit(class->parts[CLASS_NAMES], "\n", -1);
	const char *sources = class->parts[CLASS_SOURCES];
	unsigned int count = class->format.count;

	if (strlen(sources) != count || g_strv_length(expressions) != count)
		return false;
	class->names = g_new0(char *, count + 1);
	for (unsigned int i = 0; i < count; i++) {
		bool string = class->format.letters[i] == 's';

		if (!strchr(string ? "se" : "ncptr", sources[i]) ||
		    (sources[i] == 'r' &&
		     (!i || class->format.letters[i - 1] == 's')))
			return false;
		class->names[i] = identifier(expressions[i], class->names);
	}
	return true;
}

/* Tracepoints pair up by their names: sys_enter and sys_exit, softirq_entry... */
static void place_tracepoint(struct class *class)
{
	static const struct {
		const char *suffix;
		enum phase phase;
	} suffixes[] = { { "_enter", PHASE_ENTRY },
			 { "_entry", PHASE_ENTRY },
			 { "_exit", PHASE_RETURN } };

	for (size_t i = 0; i < G_N_ELEMENTS(suffixes); i++) {
		g_autofree char *stem = g_strdup(class->title);

		if (!g_str_has_suffix(stem, suffixes[i].suffix))
			continue;
		stem[strlen(stem) - strlen(suffixes[i].suffix)] = '\0';
		class->phase = suffixes[i].phase;
		class->call = g_quark_from_string(stem);
	}
}

static void place(struct class *class)
{
	const char *point = class->parts[CLASS_POINT];
	const char *function = strstr(point, "function(\"");
	const char *name = function ?: strstr(point, "trace(\"");

	class->returns = strstr(point, ").return");
	if (!name) {
		class->title = g_utf8_make_valid(class->parts[CLASS_PROBE], -1);
		return;
	}
	name = strchr(name, '"') + 1;
	class->title = g_utf8_make_valid(name, (gssize)strcspn(name, "@\""));
	if (!function) {
		place_tracepoint(class);
		return;
	}
	class->phase = class->returns ? PHASE_RETURN : PHASE_ENTRY;
	class->call = g_quark_from_string(class->title);
}

const struct class *classes_find(struct classes *classes,
				 const struct value parts[CLASS_PARTS])
{
	g_autoptr(GString) key = g_string_new(NULL);
	struct class *class;

	if (!classes->by_definition)
		classes->by_definition = g_hash_table_new_full(
			g_str_hash, g_str_equal, g_free, class_free);
	for (int i = 0; i < CLASS_PARTS; i++) {
		if (memchr(parts[i].text, '\0', parts[i].length))
			return NULL;
		g_string_append_printf(key, "%zu:", parts[i].length);
		g_string_append_len(key, parts[i].text,
				    (gssize)parts[i].length);
	}
	class = g_hash_table_lookup(classes->by_definition, key->str);
	if (class || classes->bytes > MAX_BYTES)
		return class;

	class = g_new0(struct class, 1);
	for (int i = 0; i < CLASS_PARTS; i++)
		class->parts[i] = g_strndup(parts[i].text, parts[i].length);
	if (!format_parse(&class->format, class->parts[CLASS_FORMAT]) ||
	    !read_arguments(class)) {
		class_free(class);
		return NULL;
	}
	place(class);
	classes->bytes += sizeof(*class) + 4 * key->len;
	g_hash_table_insert(classes->by_definition, g_strdup(key->str), class);
	return class;
}

void classes_clear(struct classes *classes)
{
	g_clear_pointer(&classes->by_definition, g_hash_table_unref);
}
