#include "sigsafe/modules.h"

#include "format/text.h"
#include "sigsafe/hash.h"
#include "sigsafe/loader.h"
#include "sigsafe/memory.h"

#include <limits.h>

enum { BUCKETS = 64, PATH_SPACE = 512 * 1024, HASHED_INDEX_ENTRIES = 32 };

struct program_layout program_layout;

struct favourite_modules favourites;

static const struct module *_Atomic buckets[BUCKETS];
static atomic_uint module_count;
static atomic_int holds, unloads;
static atomic_size_t path_space_used;

/* These take memory only as far as they are used. */
struct module modules[MAX_MODULES];
static char path_space[PATH_SPACE];

static const char *keep_path(const char *path)
{
    size_t size = text_length(path) + 1;
    size_t start = atomic_fetch_add(&path_space_used, size);

    if (start + size > PATH_SPACE)
        return "";

    struct text copy = text_in(path_space + start, size);
    text_add(&copy, path);
    return copy.data;
}

/* A name from dlopen("./plugin.so") means nothing once the directory has changed. */
__attribute__((noinline)) static const char *keep_mapped_path(uintptr_t address, const char *name)
{
    char path[PATH_MAX];

    return keep_path(loader_mapped_path(address, path, sizeof path) ? path : name);
}

static struct module *new_module(const struct elf_image *image)
{
    if (module_count >= MAX_MODULES - 1)
        return NULL;

    unsigned id = atomic_fetch_add(&module_count, 1) + 1;
    if (id >= MAX_MODULES)
        return NULL;

    struct module *module = &modules[id];
    module->image = *image;
    module->id = (uint16_t)id;
    module->is_runtime = module_holds(module, program_layout.in_c_library);
    for (size_t i = 0; i < image->build_id_size; i++)
        module->build_id[i] = ((const volatile uint8_t *)image->build_id)[i];
    return module;
}

static void make_permanent(struct module *module)
{
    unsigned index = atomic_fetch_add(&favourites.count, 1);

    module->is_permanent = true;
    if (index < MAX_FAVOURITES) {
        favourites.entries[index].start = module->image.code_start;
        favourites.entries[index].module = module;
        favourites.entries[index].size = module->image.code_end - module->image.code_start;
    }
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
        if (elf_describe(segments, count, header - segments[i].p_vaddr, &image)) {
            struct module *vdso = new_module(&image);

            vdso->path = "[vdso]";
            make_permanent(vdso);
        }
        return;
    }
}

void modules_init(void)
{
    struct module *program = new_module(&program_layout.program);

    program->path = keep_path(program_layout.program_path);
    make_permanent(program);
    if (program_layout.vdso)
        add_vdso(program_layout.vdso);
}

/* Tells apart two files that were loaded under one name at one address. */
static uint64_t hash_content(const struct elf_image *image)
{
    size_t entries = image->tables.count;

    if (image->build_id_size)
        return hash_add_bytes(0, image->build_id, image->build_id_size);
    entries = entries < HASHED_INDEX_ENTRIES ? entries : HASHED_INDEX_ENTRIES;
    return hash_add_bytes(hash_add(image->code_end, image->tables.count), image->tables.index,
                          entries * sizeof *image->tables.index);
}

static bool describe(const struct loaded_object *object, struct elf_image *image)
{
    const ElfW(Phdr) * segments;
    size_t count;

    return elf_find_segments(object->image, &segments, &count) &&
           elf_describe(segments, count, object->bias, image);
}

/* Whatever is loaded there now, the page of its ELF header can be read. */
static bool has_id_in_first_page(const struct module *module)
{
    const struct elf_image *image = &module->image;

    return image->build_id_size &&
           (uintptr_t)image->build_id - module->header <= SMALLEST_PAGE - image->build_id_size;
}

static bool is_same(const struct module *module, const struct loaded_object *object)
{
    struct elf_image image;

    if (module->is_permanent)
        return true;
    if (has_id_in_first_page(module))
        return hash_content(&module->image) == module->content_hash;
    return describe(object, &image) && hash_content(&image) == module->content_hash;
}

static const struct module *add_object(const struct loaded_object *object, uint64_t name_hash,
                                       const struct module *_Atomic *bucket)
{
    struct elf_image image;
    struct module *module = describe(object, &image) ? new_module(&image) : NULL;

    if (!module)
        return NULL;
    module->header = object->image;
    module->name_hash = name_hash;
    module->content_hash = hash_content(&image);
    module->is_runtime |= object->bias == program_layout.loader_bias;
    module->path = object->name[0] == '/' ? keep_path(object->name)
                                          : keep_mapped_path(object->image, object->name);
    if (loader_keeps(program_layout.first_object, program_layout.loader_bias, object))
        make_permanent(module);

    /* Two threads that race here make twin entries, which readers merge by path and build id. */
    module->next = *bucket;
    while (!atomic_compare_exchange_weak(bucket, &module->next, module)) {
    }
    return module;
}

__attribute__((noinline)) static const struct module *ask_loader(uintptr_t pc)
{
    struct loaded_object object;

    /* The program's own code has been ruled out, so this would be its data. */
    if (!loader_find(program_layout.first_object, pc, &object) || !object.name || !object.name[0])
        return NULL;

    const struct module *_Atomic *bucket = &buckets[(hash_add(0, object.image) >> 32) % BUCKETS];
    uint64_t name_hash = hash_add_bytes(0, object.name, text_length(object.name));
    const struct module *module = *bucket;

    while (module && (module->header != object.image || module->name_hash != name_hash ||
                      !is_same(module, &object)))
        module = module->next;
    if (!module)
        module = add_object(&object, name_hash, bucket);
    return module && module_holds(module, pc) ? module : NULL;
}

MISS_PATH const struct module *permanent_module_at(uintptr_t pc)
{
    for (size_t i = 0; i < MAX_FAVOURITES; i++) {
        uintptr_t size = atomic_load_explicit(&favourites.entries[i].size, memory_order_acquire);

        if (size && pc - favourites.entries[i].start < size)
            return favourites.entries[i].module;
    }
    return NULL;
}

MISS_PATH const struct module *module_at(uintptr_t pc)
{
    const struct module *module = permanent_module_at(pc);

    return module ? module : ask_loader(pc);
}

bool modules_hold(void)
{
    holds++;
    return unloads <= 0;
}

void modules_release(void)
{
    holds--;
}

void modules_begin_unload(void)
{
    unloads++;
    while (holds > 0)
        sys_pause_briefly();
}

void modules_end_unload(void)
{
    unloads--;
}

void modules_reset_after_fork(void)
{
    holds = unloads = 0;
}

bool module_read_code(const struct module *module, uintptr_t address, uint8_t *code, size_t size)
{
    if (!module || !module->is_permanent || address < module->image.code_start ||
        address + size > module->image.readable_end)
        return memory_copy(code, address, size);
    for (size_t i = 0; i < size; i++)
        code[i] = ((const volatile uint8_t *)address)[i];
    return true;
}
