#include "analysis/cut_stacks.h"

#include <string.h>

#include "analysis/sites.h"
#include "format/metadata.h"
#include "util/text.h"

/* A runtime is known by the start of its program's name, or of its library's. */
static const struct runtime {
    const char *program;
    const char *library;
    const char *explanation;
} runtimes[] = {
    {"java", "libjvm.so",
     "The JVM writes no unwind data, so a method that calls an interpreted one is found only by "
     "its frame pointer. Run it with -XX:+PreserveFramePointer. With that flag, the few gaps "
     "that remain are in its stubs and while it warms up."},
    {"node", "libnode.so",
     "V8 writes no unwind data, and its interpreter's handlers and its stubs have no frames of "
     "their own. No switch changes that, but it lessens as functions are compiled: profile a "
     "longer run."},
    {"luajit", "libluajit",
     "LuaJIT's traces have no unwind data, and no way out of these could be read from their "
     "instructions. With luajit -joff the stacks are whole, but the times are the interpreter's."},
};

static bool has_library(const struct profile *profile, const char *name)
{
    for (uint32_t id = 0; id < profile->mappings.count; id++) {
        if (starts_with(base_name(module_path(profile, id)), name))
            return true;
    }
    return false;
}

static const struct runtime *runtime_of(const struct profile *profile, uint32_t id)
{
    const struct mapping *mapping = &profile->mappings.items[id];
    const char *name = base_name(module_path(profile, id));
    const struct runtime *end = runtimes + sizeof(runtimes) / sizeof(*runtimes), *runtime;

    if (mapping->is_generated && mapping->process != NO_ID &&
        profile->processes.items[mapping->process].program)
        name = profile->processes.items[mapping->process].program;
    for (runtime = runtimes; runtime < end; runtime++) {
        if (starts_with(name, runtime->program) || starts_with(name, runtime->library))
            return runtime;
    }
    for (runtime = runtimes; runtime < end && mapping->is_generated; runtime++) {
        if (has_library(profile, runtime->library))
            return runtime;
    }
    return NULL;
}

static bool relied_on_frame_pointers(const struct profile *profile)
{
    for (size_t i = 0; i < profile->processes.count; i++) {
        const char *unwinder = profile->processes.items[i].unwinder;

        if (unwinder && strcmp(unwinder, "fp") == 0)
            return true;
    }
    return false;
}

const char *explain_cut(const struct profile *profile, uint32_t mapping, const char *mark)
{
    const struct runtime *runtime = mapping == NO_ID ? NULL : runtime_of(profile, mapping);

    if (relied_on_frame_pointers(profile))
        return "The walker that was chosen needs frame pointers, which this code lacks. Record "
               "without CPUPROFILE_UNWINDER=fp.";
    if (runtime)
        return runtime->explanation;
    if (mapping != NO_ID && profile->mappings.items[mapping].is_generated)
        return "Generated code has no unwind data, and no way out of this code could be read from "
               "its instructions. If its runtime can keep frame pointers, have it do so.";
    if (strcmp(mark, FRAME_BAD_STACK) == 0)
        return "Its unwind data leads outside the stack, so it is wrong, or the code switches "
               "stacks. If it has frame pointers, try CPUPROFILE_UNWINDER=fp.";
    return "It has no usable unwind data there, and its frame could not be read from its "
           "instructions. Build it with -fasynchronous-unwind-tables, and give assembly code .cfi "
           "directives.";
}
