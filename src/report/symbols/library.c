// SPDX-License-Identifier: GPL-2.0-or-later
#include "library.h"

#include <err.h>
#include <string.h>

#define KERNEL "kernel"

struct library {
	const char *debug_dir, *release;
	const struct guest *guest; /* if it is its kernel that was traced */
	GHashTable *images;	   /* by name; NULL once a search has failed */
	GHashTable *module_paths;  /* by name; filled at the first search */
};

static void destroy_image(void *image)
{
	image_free(image);
}

struct library *library_new(const char *debug_dir, const char *release)
{
	struct library *library = g_new0(struct library, 1);

	library->debug_dir = debug_dir;
	library->release = release;
	library->images = g_hash_table_new_full(g_str_hash, g_str_equal, g_free,
						destroy_image);
	return library;
}

/* The kernel's name for the module in a file: dir/snd-pcm.ko.xz is snd_pcm. */
static char *module_name(const char *path)
{
	char *name = g_path_get_basename(path);

	name[strcspn(name, ".")] = '\0';
	return g_strdelimit(name, "-", '_');
}

static struct image *add(struct library *library, const char *name,
			 const char *path)
{
	struct image *image = path ? image_open(path) : NULL;

	g_hash_table_insert(library->images, g_strdup(name), image);
	return image;
}

bool library_add_kernel(struct library *library, const char *path)
{
	return add(library, KERNEL, path);
}

bool library_add_module(struct library *library, const char *path)
{
	g_autofree char *name = module_name(path);

	return add(library, name, path);
}

/* Where Debian's and Fedora's packages put it, then a kernel built in place. */
static char *find_kernel(const struct library *library)
{
	const char *dir = library->debug_dir, *release = library->release;
	char *places[] = {
		g_strdup_printf("%s/boot/vmlinux-%s", dir, release),
		g_strdup_printf("%s/lib/modules/%s/vmlinux", dir, release),
		g_strdup_printf("/lib/modules/%s/build/vmlinux", release),
	};
	char *found = NULL;

	for (size_t i = 0; i < G_N_ELEMENTS(places); i++) {
		if (!found && g_file_test(places[i], G_FILE_TEST_IS_REGULAR))
			found = places[i];
		else
			g_free(places[i]);
	}
	return found;
}

bool library_has_kernel(const struct library *library)
{
	g_autofree char *path = find_kernel(library);

	return path;
}

void library_use_guest(struct library *library, const struct guest *guest)
{
	library->guest = guest;
}

static char *find_guest_kernel(const struct guest *guest)
{
	g_autofree char *path =
		g_build_filename(guest->folder, "vmlinux", NULL);

	if (!g_file_test(path, G_FILE_TEST_IS_REGULAR)) {
		warnx("warning: no vmlinux for the last guest; run 'stap-deferred-vm --kernel %s --debuginfo --describe' to fetch it, or give --release or --vmlinux",
		      guest->release);
		return NULL;
	}
	warnx("note: using the kernel of the last guest, %s; --release chooses another",
	      guest->release);
	return g_steal_pointer(&path);
}

static void scan_modules(GHashTable *paths, const char *folder)
{
	g_autoptr(GDir) dir = g_dir_open(folder, 0, NULL);
	const char *entry;

	while (dir && (entry = g_dir_read_name(dir))) {
		g_autofree char *path = g_build_filename(folder, entry, NULL);

		if (strstr(entry, ".ko") && *entry != '.')
			g_hash_table_insert(paths, module_name(entry),
					    g_steal_pointer(&path));
		else if (!g_file_test(path, G_FILE_TEST_IS_SYMLINK))
			scan_modules(paths, path);
	}
}

static char *find_module(struct library *library, const char *name)
{
	if (!library->module_paths) {
		g_autofree char *folder =
			g_build_filename(library->debug_dir, "lib/modules",
					 library->release, NULL);

		library->module_paths = g_hash_table_new_full(
			g_str_hash, g_str_equal, g_free, g_free);
		scan_modules(library->module_paths,
			     library->guest ? library->guest->folder : folder);
	}
	return g_strdup(g_hash_table_lookup(library->module_paths, name));
}

struct image *library_image(struct library *library, const char *module)
{
	const char *name = module ?: KERNEL;
	g_autofree char *path = NULL;
	void *known;

	if (g_hash_table_lookup_extended(library->images, name, NULL, &known))
		return known;

	if (!module && library->guest) {
		path = find_guest_kernel(library->guest);
		return add(library, name, path);
	}
	path = module ? find_module(library, module) : find_kernel(library);
	if (!path && module)
		warnx("warning: no debuginfo for module %s; name its file with --module",
		      module);
	else if (!path)
		warnx("warning: no vmlinux for %s under %s; install the kernel's debug package, or give --release or --vmlinux",
		      library->release, library->debug_dir);
	return add(library, name, path);
}

void library_free(struct library *library)
{
	g_hash_table_unref(library->images);
	if (library->module_paths)
		g_hash_table_unref(library->module_paths);
	g_free(library);
}
