#include "modules/table.h"

struct module *module_add(struct module_table *table, const struct elf_image *image,
                          const char *path)
{
    if (table->count >= MAX_MODULES - 1)
        return NULL;

    unsigned id = atomic_fetch_add(&table->count, 1) + 1;
    if (id >= MAX_MODULES)
        return NULL;

    struct module *module = &table->entries[id];
    module->image = *image;
    module->id = (uint16_t)id;
    module->path = path;
    for (size_t i = 0; i < image->build_id_size; i++)
        module->build_id[i] = ((const volatile uint8_t *)image->build_id)[i];
    if (!image->build_id_size)
        module->fingerprint = fingerprint_of(&image->fingerprint_parts);
    return module;
}

void module_make_permanent(struct module_table *table, struct module *module)
{
    unsigned index = atomic_fetch_add(&table->permanent_count, 1);

    module->is_permanent = true;
    if (index < MAX_PERMANENT_RANGES) {
        table->permanent_ranges[index].start = module->image.code_start;
        table->permanent_ranges[index].module = module;
        table->permanent_ranges[index].size = module->image.code_end - module->image.code_start;
    }
}

MISS_PATH const struct module *permanent_module_at(struct module_table *table, uintptr_t pc)
{
    for (size_t i = 0; i < MAX_PERMANENT_RANGES; i++) {
        uintptr_t size =
            atomic_load_explicit(&table->permanent_ranges[i].size, memory_order_acquire);

        if (size && pc - table->permanent_ranges[i].start < size)
            return table->permanent_ranges[i].module;
    }
    return NULL;
}

RARE_PATH static const struct module *search_entries(struct module_table *table, uintptr_t pc)
{
    for (unsigned id = PROGRAM_MODULE; id <= table->count && id < MAX_MODULES; id++) {
        if (table->entries[id].is_permanent && module_holds(&table->entries[id], pc))
            return &table->entries[id];
    }
    return NULL;
}

MISS_PATH const struct module *module_at(struct module_table *table, uintptr_t pc)
{
    const struct module *module = permanent_module_at(table, pc);

    if (module)
        return module;
    return table->discover ? table->discover(table, pc) : search_entries(table, pc);
}

/* Each side announces itself and then looks for the other. A walk that comes later is not counted
 * at all, so that any number of them cannot keep dlclose waiting. */
bool modules_hold(struct module_table *table)
{
    if (table->unloads > 0)
        return false;
    table->holds++;
    if (table->unloads <= 0)
        return true;
    table->holds--;
    return false;
}

void modules_release(struct module_table *table)
{
    table->holds--;
}

void modules_begin_unload(struct module_table *table)
{
    table->unloads++;
    while (table->holds > 0)
        sys_pause_briefly();
}

/* A destructor may have forked, and the child's count then starts from zero. */
void modules_end_unload(struct module_table *table)
{
    for (int count = table->unloads; count > 0;) {
        if (atomic_compare_exchange_weak(&table->unloads, &count, count - 1))
            break;
    }
}

void modules_reset_after_fork(struct module_table *table)
{
    table->holds = table->unloads = 0;
}

RARE_PATH static void map_unwind_data(const struct eh_tables *tables, size_t largest)
{
    uintptr_t start = (uintptr_t)tables->index, end = (uintptr_t)tables->frames_end;

    if ((uintptr_t)tables->frames < start)
        start = (uintptr_t)tables->frames;
    if (end - start <= largest &&
        SYS(SYS_madvise, page_of(start), end - page_of(start), POPULATE_READ) == 0)
        eh_fill_hints(tables);
}

MISS_PATH void module_expect_lookups(struct module_table *table, unsigned id)
{
    enum { FEW = 3, SMALL = 768 * 1024, MANY = 100, LARGE = 4096 * 1024 };
    struct module *module = &table->entries[id];
    unsigned lookups = atomic_load_explicit(&module->lookups, memory_order_relaxed);

    if (lookups > MANY)
        return;
    atomic_store_explicit(&module->lookups, lookups + 1, memory_order_relaxed);
    if (lookups == FEW || lookups == MANY)
        map_unwind_data(&module->image.tables, lookups == FEW ? SMALL : LARGE);
}

bool module_read_code(const struct module *module, struct memory_reader *reader, uintptr_t address,
                      uint8_t *code, size_t size)
{
    if (!module || !module->is_permanent || address < module->image.code_start ||
        address + size > module->image.readable_end)
        return read_bytes(reader, code, address, size);
    for (size_t i = 0; i < size; i++)
        code[i] = ((const volatile uint8_t *)(address - module->image.tables.shift))[i];
    return true;
}
