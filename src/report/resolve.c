// SPDX-License-Identifier: GPL-2.0-or-later
#include "resolve.h"

#include <err.h>
#include <inttypes.h>
#include <string.h>

/* The kernel takes a function's size to include the padding after it. */
#define MAX_PADDING 64

#define ADDRESS "\\b0x(?<address>ffff[0-9a-f]{12})\\b"
#define SYMBOL                                                            \
	"(?<![\\w.])(?<name>[A-Za-z_][\\w.]*+)\\+0x(?<offset>[0-9a-f]++)" \
	"(?:/0x(?<size>[0-9a-f]++))?(?: \\[(?<module>[^\\]\\s]++)\\])?"

struct resolver {
	struct library *library;
	struct programs *programs;
	const struct kallsyms *kallsyms;
	bool exact;
	GRegex *pattern;
	GHashTable *known; /* frames by mention: stacks repeat themselves */
	unsigned long bare, mismatched, ambiguous;
};

/* A place in code, in terms that hold for any boot. */
struct place {
	const char *module; /* NULL for the kernel */
	const char *symbol;
	uint64_t offset;
	uint64_t size;	     /* of the function; 0 if unknown */
	uint64_t from_stext; /* of the function; 0 if unknown */
};

struct resolver *resolver_new(struct library *library,
			      struct programs *programs,
			      const struct kallsyms *kallsyms, bool exact)
{
	struct resolver *resolver = g_new0(struct resolver, 1);

	resolver->library = library;
	resolver->programs = programs;
	resolver->kallsyms = kallsyms;
	resolver->exact = exact;
	resolver->pattern = g_regex_new("(?|" ADDRESS "(?: : " SYMBOL
					")?|(?<address>)" SYMBOL ")",
					G_REGEX_RAW, 0, NULL);
	resolver->known =
		g_hash_table_new_full(g_str_hash, g_str_equal, g_free,
				      (GDestroyNotify)g_ptr_array_unref);
	return resolver;
}

static bool fits(const struct image *image, const struct image_symbol *symbol,
		 const struct place *place)
{
	const struct image_symbol *stext = image_symbol(image, "_stext");

	if (place->from_stext && stext)
		return symbol->address - stext->address == place->from_stext;
	/* A label in assembly code has no size to compare. */
	if (!symbol->size)
		return true;
	if (place->offset > symbol->size)
		return false;
	/* A module's last function is padded to the end of its page. */
	return place->module || place->size < symbol->size + MAX_PADDING;
}

static const struct image_symbol *find_symbol(struct resolver *resolver,
					      const struct image *image,
					      const struct place *place)
{
	const struct image_symbol *first = image_symbol(image, place->symbol);
	const struct image_symbol *found = NULL;

	for (const struct image_symbol *s = first; s; s = s->namesake) {
		if (!fits(image, s, place) ||
		    (first->namesake && place->size && place->size < s->size))
			continue;
		if (found && found->address != s->address) {
			resolver->ambiguous++;
			return NULL;
		}
		found = s;
	}
	if (!found)
		resolver->mismatched++;
	return found;
}

static void add_source(struct resolver *resolver, const struct place *place,
		       GPtrArray *frames)
{
	struct image *image = library_image(resolver->library, place->module);
	const struct image_symbol *symbol =
		image ? find_symbol(resolver, image, place) : NULL;
	bool returning = place->offset && !resolver->exact;

	if (symbol)
		image_frames(image, symbol->address + place->offset - returning,
			     place->symbol, frames);
}

static void resolve_address(struct resolver *resolver, uint64_t address,
			    bool named, GPtrArray *frames)
{
	const struct kallsym *entry =
		kallsyms_find(resolver->kallsyms, address);
	struct place place;

	if (!entry)
		return;
	place = (struct place){
		.module = entry->module,
		.symbol = entry->name,
		.offset = address - entry->address,
	};
	if (!entry->module)
		place.from_stext = entry->address -
				   kallsyms_text_start(resolver->kallsyms);
	add_source(resolver, &place, frames);
	if (!frames->len && !named)
		g_ptr_array_add(frames,
				g_strdup_printf("%s+0x%" PRIx64 " [%s]",
						place.symbol, place.offset,
						place.module ?: "kernel"));
}

static uint64_t hex_group(const GMatchInfo *match, const char *group)
{
	g_autofree char *digits = g_match_info_fetch_named(match, group);

	return digits ? g_ascii_strtoull(digits, NULL, 16) : 0;
}

static GPtrArray *resolve_match(struct resolver *resolver,
				const GMatchInfo *match)
{
	g_autofree char *name = g_match_info_fetch_named(match, "name");
	g_autofree char *module = g_match_info_fetch_named(match, "module");
	GPtrArray *frames = g_ptr_array_new_with_free_func(g_free);
	uint64_t address = hex_group(match, "address");
	bool named = name && *name;
	struct place place = {
		.symbol = name,
		.offset = hex_group(match, "offset"),
		.size = hex_group(match, "size"),
	};

	if (module && *module && strcmp(module, "kernel") != 0)
		place.module = module;

	/* A path in the brackets marks a user-space frame. */
	if (place.module && strchr(module, '/')) {
		struct frame frame = {
			.symbol = name,
			.module = module,
			.offset = place.offset,
			.size = place.size,
		};

		programs_source(resolver->programs, &frame, resolver->exact,
				frames);
		return frames;
	}
	if (address && resolver->kallsyms)
		resolve_address(resolver, address, named, frames);
	else if (named)
		add_source(resolver, &place, frames);
	else
		resolver->bare++;
	return frames;
}

static void free_mention(void *data)
{
	struct mention *mention = data;

	g_free(mention->text);
	g_ptr_array_unref(mention->frames);
	g_free(mention);
}

static void add_mention(GPtrArray *mentions, const char *text,
			GPtrArray *frames)
{
	struct mention *mention;

	if (!frames->len)
		return;
	mention = g_new(struct mention, 1);
	mention->text = g_strdup(text);
	mention->frames = g_ptr_array_ref(frames);
	g_ptr_array_add(mentions, mention);
}

/* Returns false unless the line's only mention is a frame of user space. */
static bool resolve_user_frame(struct resolver *resolver, const char *line,
			       GPtrArray *mentions)
{
	size_t start;
	struct frame *frame = frame_parse(line, &start);
	bool ours = frame && !memmem(line, start, "0x", 2) &&
		    (frame->module || !frame->address) &&
		    programs_own(resolver->programs, frame);

	if (ours) {
		const char *text = line + start;
		GPtrArray *frames = g_hash_table_lookup(resolver->known, text);

		if (!frames) {
			frames = g_ptr_array_new_with_free_func(g_free);
			programs_source(resolver->programs, frame,
					resolver->exact, frames);
			g_hash_table_insert(resolver->known, g_strdup(text),
					    frames);
		}
		add_mention(mentions, text, frames);
	}
	frame_free(frame);
	return ours;
}

GPtrArray *resolve_line(struct resolver *resolver, const char *line,
			size_t length)
{
	GPtrArray *mentions = g_ptr_array_new_with_free_func(free_mention);
	g_autoptr(GMatchInfo) match = NULL;

	if (resolve_user_frame(resolver, line, mentions))
		return mentions;
	g_regex_match_full(resolver->pattern, line, (gssize)length, 0, 0,
			   &match, NULL);
	for (; g_match_info_matches(match); g_match_info_next(match, NULL)) {
		g_autofree char *text = g_match_info_fetch(match, 0);
		GPtrArray *frames = g_hash_table_lookup(resolver->known, text);

		if (!frames) {
			frames = resolve_match(resolver, match);
			g_hash_table_insert(resolver->known, g_strdup(text),
					    frames);
		}
		add_mention(mentions, text, frames);
	}
	return mentions;
}

void resolver_finish(struct resolver *resolver)
{
	if (resolver->bare)
		warnx("warning: addresses without a symbol: %lu; give the traced boot's /proc/kallsyms with --kallsyms",
		      resolver->bare);
	if (resolver->mismatched)
		warnx("warning: addresses that do not match the debuginfo: %lu; is it from the traced kernel?",
		      resolver->mismatched);
	if (resolver->ambiguous)
		warnx("warning: addresses in a function whose name is not unique: %lu; in the kernel proper, --kallsyms tells them apart",
		      resolver->ambiguous);
	g_hash_table_unref(resolver->known);
	g_regex_unref(resolver->pattern);
	g_free(resolver);
}
