#include "unwind/walk_libunwind.h"

#include "modules/own_modules.h"

#include <dlfcn.h>

#ifdef HAVE_LIBUNWIND_H

static void find_iterate(struct libunwind *libunwind)
{
    uintptr_t inside = program_layout()->in_c_library;
    const struct module *module = module_at(&own_modules, inside);
    struct fde fde = {.start = inside};

    if (module)
        eh_find_fde(&module->image.tables, inside, &fde);
    libunwind->iterate_start = fde.start;
    libunwind->iterate_size = fde.size;
}

/* Locally, since Debian's libunwind exports _Unwind_* and would take over the host's exceptions. */
const char *libunwind_load(struct libunwind *libunwind)
{
    /* Not by name, which would make the linker warn about every static program. */
    __typeof__(&dlopen) load = dlsym(RTLD_DEFAULT, "dlopen");
    void *library = load ? load("libunwind.so.8", RTLD_NOW | RTLD_LOCAL) : NULL;

    if (!library)
        return load ? dlerror() : "the program is static";
    libunwind->init_local2 = dlsym(library, "_UL" ARCH_LIBUNWIND "_init_local2");
    libunwind->step = dlsym(library, "_UL" ARCH_LIBUNWIND "_step");
    libunwind->get_reg = dlsym(library, "_UL" ARCH_LIBUNWIND "_get_reg");
    find_iterate(libunwind);
    return libunwind->init_local2 && libunwind->step && libunwind->get_reg
               ? NULL
               : "libunwind.so.8 is too old";
}

#else

const char *libunwind_load(struct libunwind *libunwind)
{
    (void)libunwind;
    return "libsampler was built without it";
}

#endif
