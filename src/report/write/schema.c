// SPDX-License-Identifier: GPL-2.0-or-later
#include "schema.h"

#include <string.h>

#include "babeltrace.h"

const struct schema context_schema = {
	NULL, "ddds", (char *[]){ "cpu_id", "pid", "tid", "procname" }
};
const struct schema text_schema = { "text", "s", (char *[]){ "text" } };
const struct schema loss_schema = { "deferred.lost", "ussu",
				    (char *[]){ "count", "cause", "name",
						"over_ns" } };

struct schema *schema_new(const struct class *class)
{
	char *name = g_strconcat(*class->title ? class->title : "probe",
				 class->returns ? ".return" : "", NULL);
	char **fields = g_new0(char *, class->format.count + 1);
	struct schema *schema = g_new(struct schema, 1);

	/* CTF's library writes the name between quotes, as it is. */
	g_strcanon(name, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_.:()*", '_');
	for (unsigned int i = 0; i < class->format.count; i++)
		fields[i] = g_strconcat(
			class->names[i],
			bt_ctf_identifier_is_valid(class->names[i]) ? "" : "_",
			NULL);
	*schema = (struct schema){ name, class->format.letters, fields };
	return schema;
}

void schema_free(void *schema)
{
	g_free((char *)((struct schema *)schema)->name);
	g_strfreev((char **)((struct schema *)schema)->fields);
	g_free(schema);
}

void context_values(const struct event *event,
		    struct value values[CONTEXT_FIELDS])
{
	const struct task *task = &event->task;

	values[0] = (struct value){ .number = event->cpu };
	values[1] =
		(struct value){ .number = task->name.text ? task->pid : -1 };
	values[2] =
		(struct value){ .number = task->name.text ? task->tid : -1 };
	values[3] = task->name;
}

void loss_values(const struct loss *loss, struct value values[LOSS_FIELDS])
{
	values[0] = (struct value){ .number = (int64_t)loss->count };
	values[1] = loss->cause;
	values[2] = loss->probe;
	values[3] = (struct value){ .number = (int64_t)loss->duration };
}

bool is_unsigned_field(char letter)
{
	return strchr("uoxXp", letter);
}
