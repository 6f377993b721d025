#include "symbols/symbolize.h"

#include <stdlib.h>
#include <string.h>

#include "symbols/dwarf_index.h"
#include "symbols/dwarf_lambdas.h"
#include "symbols/jit.h"
#include "symbols/jit_names.h"
#include "symbols/lock_names.h"
#include "symbols/module_cache.h"
#include "symbols/remedy.h"
#include "symbols/short_names.h"
#include "util/progress.h"
#include "util/text.h"

/* How many modules are being opened while one is named. */
enum { MODULES_AHEAD = 3 };

typedef ARRAY(uint32_t) id_list;

struct module_job {
    struct mapping *mapping;
    const id_list *locations;
    data_names *locks;
    struct module *module;
    bool is_cached;
    struct search_failure failure;
};

struct symbolizer {
    struct profile *profile;
    const struct symbol_options *options;
    /* DWARF and the symbol table may call one function by different names. This leads from its
     * inlined copies to the function that was made from its symbol. */
    struct key_table inlined_forms;
    id_list physical_forms;
    source_frames frames;
    ARRAY(struct line) lines;
};

static void link_forms(struct symbolizer *state, const struct function *inlined, uint32_t physical)
{
    const struct function *function = &state->profile->functions.items[physical];
    if (!*inlined->name || inlined->name == function->name || function->sharers)
        return;
    /* Several instances may have that name. */
    if (inlined->name == inlined->system_name && strstr(inlined->name, UNNUMBERED_LAMBDA))
        return;
    bool added;
    key_table_add(&state->inlined_forms, inlined, sizeof *inlined, &added);
    if (added)
        ARRAY_PUSH(state->physical_forms, physical);
}

static void unify_forms(struct symbolizer *state, size_t first_new)
{
    struct function *functions = state->profile->functions.items;
    for (size_t i = first_new; i < state->profile->functions.count; i++) {
        uint32_t form = key_table_find(&state->inlined_forms, &functions[i], sizeof functions[i]);
        if (form < state->physical_forms.count)
            functions[i] = functions[state->physical_forms.items[form]];
    }
}

/* Returns whether the function has a name of its own. */
static bool name_location(struct symbolizer *state, struct module *module, uint32_t location,
                          uint64_t address)
{
    struct profile *profile = state->profile;
    struct function inlined_as;
    bool is_named = module_find_frames(module, address, &state->frames, &inlined_as);
    uint32_t function = NO_ID;
    state->lines.count = 0;
    for (size_t i = 0; i < state->frames.count; i++) {
        const struct source_frame *frame = &state->frames.items[i];
        function = profile_add_function(profile, &frame->function);
        ARRAY_PUSH(state->lines, (struct line){function, frame->line, frame->file});
    }
    link_forms(state, &inlined_as, function);
    profile_set_lines(profile, location, state->lines.items, state->lines.count);
    return is_named;
}

/* In order of address, so that each unit is read once and is then warm. Returns whether all have
 * names of their own. */
static bool name_locations(struct symbolizer *state, struct module *module,
                           const id_list *locations)
{
    struct range_index addresses = {0};
    for (size_t i = 0; i < locations->count; i++) {
        uint32_t location = locations->items[i];
        uint64_t address = state->profile->locations.items[location].address - module->bias;
        if (range_index_find(&module->binary->code, address))
            range_index_add(&addresses, address, address + 1, location);
    }
    range_index_sort(&addresses);
    if (module->dwarf)
        dwarf_index_expect(module->dwarf, &addresses);

    bool all_named = addresses.ranges.count == locations->count;
    for (size_t i = 0; i < addresses.ranges.count; i++) {
        const struct range *wanted = &addresses.ranges.items[i];
        all_named &= name_location(state, module, (uint32_t)wanted->item, wanted->start);
    }
    range_index_release(&addresses);
    return all_named;
}

/* Without a build id, only the file's time shows that it is no longer what ran. */
static bool changed_since_run(const struct profile *profile, const struct mapping *mapping,
                              const struct elf_file *binary)
{
    if (*mapping->build_id || binary->path != mapping->path || profile->processes.count == 0)
        return false;
    for (size_t i = 0; i < profile->processes.count; i++) {
        const struct process *process = &profile->processes.items[i];
        const int64_t second = 1000000000;
        if (process->time_ns <= 0 || process->wall_ns < 0 ||
            binary->modified <= process->time_ns / second + process->wall_ns / second + 2)
            return false;
    }
    return true;
}

static void name_module(struct symbolizer *state, const struct module_job *job)
{
    struct mapping *mapping = job->mapping;
    struct module *module = job->module;
    if (module && job->locks->count && !changed_since_run(state->profile, mapping, module->binary))
        name_data(module, job->locks);
    /* What an earlier symprof made of stripped code stands, unless more is known now. */
    if (!job->locations->count || (mapping->status == SYMBOLS_STRIPPED &&
                                   (!module || (!module->symbols.has_locals && !module->dwarf))))
        return;
    if (!module) {
        explain_missing_module(mapping, &job->failure);
        return;
    }
    if (changed_since_run(state->profile, mapping, module->binary)) {
        explain_changed_module(mapping);
    } else {
        if (job->failure.other_build && job->failure.other_build == mapping->binary)
            complain("%s is not the build that was profiled; using %s", mapping->binary,
                     module->binary->path);
        mapping->status = SYMBOLS_FOUND;
        if (!name_locations(state, module, job->locations))
            explain_unnamed_code(mapping, module);
    }
}

static void start_job(const struct symbolizer *state, struct module_job *job)
{
    if (state->options->modules)
        job->module = module_cache_find(state->options->modules, job->mapping);
    job->is_cached = job->module;
    if (!job->is_cached)
        job->module = module_start_opening(job->mapping, state->options, &job->failure);
}

static void finish_job(struct symbolizer *state, const struct module_job *job)
{
    if (job->is_cached)
        module_place(job->module, job->mapping);
    else if (job->module)
        module_finish_opening(job->module, state->options);
    name_module(state, job);
    if (!state->options->modules)
        module_close(job->module);
    else if (job->module && !job->is_cached)
        module_cache_add(state->options->modules, job->mapping, job->module);
}

/* `unnamed` has the locations of each mapping, and `locks` the places in its data. */
static void name_modules(struct symbolizer *state, const id_list *unnamed, data_names *locks)
{
    ARRAY(struct module_job) jobs = {0};
    for (size_t i = 0; i < state->profile->mappings.count; i++) {
        struct mapping *mapping = &state->profile->mappings.items[i];
        if ((unnamed[i].count > 0 || locks[i].count > 0) && !mapping->is_generated)
            ARRAY_PUSH(jobs, (struct module_job){
                                 .mapping = mapping, .locations = &unnamed[i], .locks = &locks[i]});
    }
    for (size_t i = 0, started = 0; i < jobs.count; i++) {
        progress_show("Naming modules", i, jobs.count);
        for (; started < jobs.count && started <= i + MODULES_AHEAD; started++)
            start_job(state, &jobs.items[started]);
        finish_job(state, &jobs.items[i]);
    }
    progress_clear();
    free(jobs.items);
}

static void check_debug_files(const struct profile *profile, const struct symbol_options *options)
{
    for (size_t i = 0; i < options->debug_files.count; i++) {
        struct error error;
        struct elf_file *file = elf_file_open(options->debug_files.items[i], &error);
        if (!file)
            die("%s: %s", options->debug_files.items[i], error.text);
        /* A file without code is one that dwz made for several others. */
        bool may_fit = file->code.ranges.count == 0;
        for (size_t j = 0; j < profile->mappings.count; j++) {
            const struct mapping *mapping = &profile->mappings.items[j];
            may_fit |= mapping->build_id == file->build_id ||
                       (!*mapping->build_id && !mapping->is_generated);
        }
        if (!may_fit)
            complain("%s is not used: no module of the profile has its build id", file->path);
        elf_file_close(file);
    }
}

/* A profile that was saved with stripped code gains its names once the debug file is at hand. */
static bool needs_names(const struct profile *profile, const struct location *location)
{
    if (location->mapping == NO_ID)
        return false;
    const struct mapping *mapping = &profile->mappings.items[location->mapping];
    return location->line_count == 0 || (mapping->status == SYMBOLS_STRIPPED && *mapping->build_id);
}

void symbolize(struct profile *profile, const struct symbol_options *options)
{
    check_debug_files(profile, options);
    id_list *unnamed = xcalloc(profile->mappings.count, sizeof *unnamed);
    for (uint32_t i = 0; i < profile->locations.count; i++) {
        const struct location *location = &profile->locations.items[i];
        if (needs_names(profile, location))
            ARRAY_PUSH(unnamed[location->mapping], i);
    }

    struct symbolizer state = {.profile = profile, .options = options};
    size_t first_new = profile->functions.count;
    struct lock_namer lock_namer;
    lock_namer_init(&lock_namer, profile);
    name_modules(&state, unnamed, lock_namer.wanted);
    lock_namer_finish(&lock_namer);
    unify_forms(&state, first_new);
    shorten_names(profile, first_new);

    /* After shortening, since a runtime's names follow no grammar that we know. */
    for (size_t i = 0; i < profile->mappings.count; i++) {
        struct mapping *mapping = &profile->mappings.items[i];
        if (unnamed[i].count > 0 && mapping->is_generated)
            name_generated_code(profile, mapping, unnamed[i].items, unnamed[i].count);
        free(unnamed[i].items);
    }
    simplify_jit_names(profile);
    free(unnamed);
    free(state.frames.items);
    free(state.lines.items);
    free(state.physical_forms.items);
    key_table_release(&state.inlined_forms);
}
