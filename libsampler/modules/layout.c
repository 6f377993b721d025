#include "modules/layout.h"

#include "modules/frame_index.h"
#include "modules/loader.h"
#include "modules/own_modules.h"

#include <limits.h>
#include <sys/auxv.h>
#include <sys/resource.h>
#include <unistd.h>

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
__attribute__((weak)) extern void *__libc_stack_end;
/* libsampler.a has all of its code in this section. */
__attribute__((weak)) extern const char __start_sampler_text[], __stop_sampler_text[];
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */

static struct program_layout layout;

/* The loader leaves the address of its list of objects in the program's dynamic section. */
static void find_loader(const ElfW(Dyn) * dynamic)
{
    for (; dynamic->d_tag != DT_NULL; dynamic++) {
        const struct r_debug *debug = (const struct r_debug *)dynamic->d_un.d_ptr;

        if (dynamic->d_tag == DT_DEBUG && debug) {
            layout.first_object = debug->r_map;
            layout.loader_bias = debug->r_ldbase;
        }
    }
}

static int describe_program(struct dl_phdr_info *info, size_t size, void *has_loader)
{
    (void)size;
    elf_describe(info->dlpi_phdr, info->dlpi_phnum, info->dlpi_addr, &layout.program);
    for (size_t i = 0; i < info->dlpi_phnum; i++) {
        if (info->dlpi_phdr[i].p_type == PT_DYNAMIC)
            find_loader((const ElfW(Dyn) *)(info->dlpi_addr + info->dlpi_phdr[i].p_vaddr));
        else if (info->dlpi_phdr[i].p_type == PT_INTERP)
            *(bool *)has_loader = true;
    }
    if (!layout.program.tables.count)
        frame_index_build(&layout.program.tables, "/proc/self/exe", info->dlpi_addr);
    return 1; /* the program comes first */
}

static const char *find_program_path(char path[PATH_MAX], bool has_loader)
{
    /* In `ld.so program`, the executable is the loader. */
    bool is_direct = !has_loader || getauxval(AT_BASE);
    ssize_t length =
        is_direct ? SYS(SYS_readlinkat, AT_FDCWD, "/proc/self/exe", path, PATH_MAX - 1) : 0;

    if (length > 0)
        path[length] = '\0';
    if (length > 0 || loader_mapped_path(layout.program.code_start, path, PATH_MAX))
        return path;

    const char *given = (const char *)getauxval(AT_EXECFN);
    return given ? given : "";
}

/* Where the kernel left SP: at the count of arguments, below their list and the environment's. */
static uintptr_t find_stack_entry(uintptr_t high)
{
    const uintptr_t *word = (const uintptr_t *)environ;

    if (&__libc_stack_end)
        return (uintptr_t)__libc_stack_end;
    if ((uintptr_t)word >= high || (uintptr_t)word < (uintptr_t)__builtin_frame_address(0))
        return high;
    for (word -= 2; *word > (uintptr_t)word;)
        word--;
    return (uintptr_t)word;
}

static void find_first_stack(void)
{
    /* The kernel keeps other mappings at least this far away, or else as far as the limit. */
    const rlim_t reserved = 64 << 20, above_random_bytes = 256 << 10;
    uintptr_t high = (getauxval(AT_RANDOM) | (SMALLEST_PAGE - 1)) + 1;
    struct rlimit limit;

    if (getrlimit(RLIMIT_STACK, &limit) != 0 || limit.rlim_cur <= above_random_bytes)
        return;

    rlim_t size = (limit.rlim_cur < reserved ? limit.rlim_cur : reserved) - above_random_bytes;
    layout.first_stack =
        (struct stack_extent){high - (uintptr_t)size, high, find_stack_entry(high), 0};
}

static void find_coroutine_return(void)
{
#ifdef HAVE_MAKECONTEXT
    _Alignas(16) char stack[256];
    ucontext_t context = {.uc_stack = {.ss_sp = stack, .ss_size = sizeof stack}};

    makecontext(&context, find_coroutine_return, 0);
    layout.coroutine_return = arch_coroutine_return_address(&context);
#endif
}

/* Function addresses can belong to a sanitizer or a PLT; a return address cannot. */
static int note_c_library(struct dl_phdr_info *info, size_t size, void *has_loader)
{
    layout.in_c_library = (uintptr_t)__builtin_return_address(0);
    return describe_program(info, size, has_loader);
}

void layout_init(void)
{
    static char path[PATH_MAX];
    bool has_loader = false;

    layout.page_size = getauxval(AT_PAGESZ);
    layout.vdso = getauxval(AT_SYSINFO_EHDR);
    dl_iterate_phdr(note_c_library, &has_loader);
    layout.program_path = find_program_path(path, has_loader);
    find_first_stack();
    find_coroutine_return();
    layout.profiler_start = (uintptr_t)__start_sampler_text;
    layout.profiler_end = (uintptr_t)__stop_sampler_text;
    own_modules_init(&layout);
}
