#include "modules/own_modules.h"

#include "base/hash.h"
#include "base/text.h"
#include "modules/loader.h"

#include <limits.h>

enum { BUCKETS = 64, PATH_SPACE = 512 * 1024 };

/* How a module is recognized when the loader reports it again. */
struct known_object {
    const struct known_object *next;
    const struct module *module;
    uintptr_t header;
    uint64_t name_hash;
    uint64_t content_hash;
};

struct module_table own_modules;

static struct program_layout layout;
static const struct known_object *_Atomic buckets[BUCKETS];
static atomic_size_t path_space_used;

/* These take memory only as far as they are used. */
static struct known_object known_objects[MAX_MODULES];
static char path_space[PATH_SPACE];

static const char *keep_path(const char *path)
{
    size_t size = text_length(path) + 1;
    size_t start = atomic_fetch_add(&path_space_used, size);

    return start + size > PATH_SPACE ? "" : text_copy(path_space + start, size, path).data;
}

/* "./plugin.so" means nothing once the directory has changed, nor "/proc/self/fd/3" elsewhere. */
static bool is_lasting_path(const char *name)
{
    return name[0] == '/' && !text_starts_with(name, "/proc/") &&
           !text_starts_with(name, "/dev/fd/");
}

__attribute__((noinline)) static const char *keep_mapped_path(uintptr_t address, const char *name)
{
    char path[PATH_MAX];

    return keep_path(loader_mapped_path(address, path, sizeof path) ? path : name);
}

static struct module *new_module(const struct elf_image *image, const char *path)
{
    struct module *module = module_add(&own_modules, image, path);

    if (module)
        module->is_runtime = module_holds(module, layout.in_c_library);
    return module;
}

static void add_vdso(uintptr_t header)
{
    const ElfW(Phdr) * segments;
    struct elf_image image;
    size_t count;

    if (!elf_find_segments(header, &segments, &count))
        return;
    for (size_t i = 0; i < count; i++) {
        if (segments[i].p_type != PT_LOAD)
            continue;
        if (elf_describe(segments, count, header - segments[i].p_vaddr, &image))
            module_make_permanent(&own_modules, new_module(&image, "[vdso]"));
        return;
    }
}

/* Tells apart two files that were loaded under one name at one address. */
static uint64_t hash_content(const struct elf_image *image)
{
    return image->build_id_size ? hash_add_bytes(0, image->build_id, image->build_id_size)
                                : fingerprint_of(&image->fingerprint_parts);
}

static bool describe(const struct loaded_object *object, struct elf_image *image)
{
    const ElfW(Phdr) * segments;
    size_t count;

    return elf_find_segments(object->image, &segments, &count) &&
           elf_describe(segments, count, object->bias, image);
}

/* Whatever is loaded there now, the page of its ELF header can be read. */
static bool has_id_in_first_page(const struct known_object *known)
{
    const struct elf_image *image = &known->module->image;

    return image->build_id_size &&
           (uintptr_t)image->build_id - known->header <= SMALLEST_PAGE - image->build_id_size;
}

static bool is_same(const struct known_object *known, const struct loaded_object *object)
{
    struct elf_image image;

    if (known->module->is_permanent)
        return true;
    if (has_id_in_first_page(known))
        return hash_content(&known->module->image) == known->content_hash;
    return describe(object, &image) && hash_content(&image) == known->content_hash;
}

static const struct known_object *add_object(const struct loaded_object *object, uint64_t name_hash,
                                             const struct known_object *_Atomic *bucket)
{
    struct elf_image image;
    struct module *module = describe(object, &image) ? new_module(&image, "") : NULL;

    if (!module)
        return NULL;
    module->is_runtime |= object->bias == layout.loader_bias;
    module->path = is_lasting_path(object->name) ? keep_path(object->name)
                                                 : keep_mapped_path(object->image, object->name);
    if (loader_keeps(layout.first_object, layout.loader_bias, object))
        module_make_permanent(&own_modules, module);

    /* Two threads that race here make twin entries, which readers merge by path and build id. */
    struct known_object *known = &known_objects[module->id];
    *known = (struct known_object){*bucket, module, object->image, name_hash, hash_content(&image)};
    while (!atomic_compare_exchange_weak(bucket, &known->next, known)) {
    }
    return known;
}

static const struct module *ask_loader(struct module_table *table, uintptr_t pc)
{
    struct loaded_object object;

    (void)table;
    /* The program's own code has been ruled out, so this would be its data. */
    if (!loader_find(layout.first_object, pc, &object) || !object.name || !object.name[0])
        return NULL;

    const struct known_object *_Atomic *bucket =
        &buckets[(hash_add(0, object.image) >> 32) % BUCKETS];
    uint64_t name_hash = hash_add_bytes(0, object.name, text_length(object.name));
    const struct known_object *known = *bucket;

    while (known && (known->header != object.image || known->name_hash != name_hash ||
                     !is_same(known, &object)))
        known = known->next;
    if (!known)
        known = add_object(&object, name_hash, bucket);
    return known && module_holds(known->module, pc) ? known->module : NULL;
}

static void find_landmarks(struct landmarks *landmarks)
{
    const struct module *own = module_at(&own_modules, (uintptr_t)find_landmarks);

    landmarks->coroutine_return = layout.coroutine_return;
    landmarks->profiler_start = layout.profiler_start;
    landmarks->profiler_end = layout.profiler_end;
    if (!layout.profiler_start && own && own->id != PROGRAM_MODULE) {
        landmarks->profiler_start = own->image.code_start;
        landmarks->profiler_end = own->image.code_end;
    }
}

void own_modules_init(const struct program_layout *given)
{
    layout = *given;
    own_modules.discover = ask_loader;
    module_make_permanent(&own_modules,
                          new_module(&layout.program, keep_path(layout.program_path)));
    if (layout.vdso)
        add_vdso(layout.vdso);
    find_landmarks(&own_modules.landmarks);
}

const struct program_layout *program_layout(void)
{
    return &layout;
}

struct stack_extent stack_extent_of(int tid)
{
    return tid == sys_getpid() ? layout.first_stack : (struct stack_extent){0};
}
