// SPDX-License-Identifier: GPL-2.0-or-later
#include "programs.h"

#include <err.h>
#include <string.h>

#include "demangle.h"
#include "image.h"

/* Wherever a file is mapped, these bits of an address stay as they are. */
#define IN_PAGE 0xfff

struct program {
	char *path;
	struct image *image; /* NULL if it cannot be read */
	bool warned;
};

struct programs {
	const char *debug_dir;
	GHashTable *added;   /* by base name */
	GHashTable *printed; /* by what stood in the brackets */
};

static void free_program(void *data)
{
	struct program *program = data;

	image_free(program->image);
	g_free(program->path);
	g_free(program);
}

struct programs *programs_new(const char *debug_dir)
{
	struct programs *programs = g_new(struct programs, 1);

	programs->debug_dir = debug_dir;
	programs->added = g_hash_table_new_full(g_str_hash, g_str_equal, g_free,
						free_program);
	programs->printed = g_hash_table_new_full(g_str_hash, g_str_equal,
						  g_free, free_program);
	return programs;
}

static const char *base_name(const char *path)
{
	const char *slash = strrchr(path, '/');

	return slash ? slash + 1 : path;
}

static struct program *insert(GHashTable *table, const char *key,
			      const char *path)
{
	struct program *program = g_new0(struct program, 1);

	program->path = g_strdup(path);
	g_hash_table_insert(table, g_strdup(key), program);
	return program;
}

bool programs_add(struct programs *programs, const char *path)
{
	struct program *program =
		insert(programs->added, base_name(path), path);

	program->image = image_open_program(path, programs->debug_dir);
	return program->image;
}

/* The brief form names no file: it is the only one that has the symbol. */
static struct program *find_added(const struct programs *programs,
				  const struct frame *frame)
{
	struct program *found = NULL;
	GHashTableIter next;
	void *program;

	if (frame->module)
		return g_hash_table_lookup(programs->added,
					   base_name(frame->module));
	g_hash_table_iter_init(&next, programs->added);
	while (frame->symbol && g_hash_table_iter_next(&next, NULL, &program)) {
		if (!image_symbol(((struct program *)program)->image,
				  frame->symbol))
			continue;
		if (found)
			return NULL;
		found = program;
	}
	return found;
}

bool programs_own(const struct programs *programs, const struct frame *frame)
{
	if (frame->space == SPACE_UNKNOWN)
		return find_added(programs, frame);
	return frame->space == SPACE_USER;
}

/* SystemTap may print only a base name, or "..." and the end of a long path. */
static struct program *find_program(struct programs *programs,
				    const struct frame *frame)
{
	struct program *program = find_added(programs, frame);
	const char *path = frame->module;

	if (program || !path)
		return program;
	program = g_hash_table_lookup(programs->printed, path);
	if (program)
		return program;

	program = insert(programs->printed, path, path);
	if (path[0] == '/' && g_file_test(path, G_FILE_TEST_IS_REGULAR))
		program->image = image_open_program(path, programs->debug_dir);
	else if (!strstr(path, "vdso"))
		warnx("warning: cannot find %s; name its file with --program",
		      path);
	return program;
}

static void complain(struct program *program, const char *problem)
{
	if (!program->warned)
		warnx("warning: %s %s", program->path, problem);
	program->warned = true;
}

static bool fits(const struct image_symbol *symbol, const struct frame *frame)
{
	/* SystemTap's size reaches to the next symbol that it knows. */
	if (frame->size && frame->size < symbol->size)
		return false;
	if (frame->address)
		return !((frame->address - frame->offset - symbol->address) &
			 IN_PAGE);
	return !symbol->size || frame->offset <= symbol->size;
}

/* Returns the address in the image, or 0. */
static uint64_t locate(struct program *program, const struct frame *frame)
{
	const struct image_symbol *symbol = NULL;
	uint64_t found = 0;

	if (frame->symbol)
		symbol = image_symbol(program->image, frame->symbol);
	else
		found = image_mapped(program->image, frame->offset,
				     frame->size);
	for (; symbol; symbol = symbol->namesake) {
		if (!fits(symbol, frame))
			continue;
		if (found && found != symbol->address + frame->offset) {
			complain(
				program,
				"has functions that share a name; print_ubacktrace() tells them apart");
			return 0;
		}
		found = symbol->address + frame->offset;
	}
	if (!found)
		complain(
			program,
			"does not match some addresses; give the traced build, with its symbols, to --program");
	return found;
}

void programs_source(struct programs *programs, const struct frame *frame,
		     bool exact, GPtrArray *frames)
{
	struct program *program = find_program(programs, frame);
	uint64_t address;
	const char *symbol;

	if (!program || !program->image)
		return;
	if (!image_has_dwarf(program->image))
		complain(
			program,
			"has no debuginfo; install its debug package, or build it with -g");
	address = locate(program, frame);
	if (!address)
		return;
	address -= frame->offset && !exact;
	symbol = frame->symbol ?: image_symbol_at(program->image, address);
	image_frames(program->image, address, symbol, frames);
	if (!frames->len && symbol && !frame->symbol)
		g_ptr_array_add(frames, demangle(symbol));
}

const char *programs_symbol(struct programs *programs,
			    const struct frame *frame, bool exact)
{
	struct program *program = find_program(programs, frame);
	uint64_t address;

	if (!program || !program->image)
		return NULL;
	address = locate(program, frame);
	if (!address)
		return NULL;
	/* A probe on a function's entry is not at a return address. */
	return image_symbol_at(program->image, address - !exact) ?:
		       image_symbol_at(program->image, address);
}

void programs_free(struct programs *programs)
{
	g_hash_table_unref(programs->added);
	g_hash_table_unref(programs->printed);
	g_free(programs);
}
