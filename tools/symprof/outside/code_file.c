#include "outside/code_file.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>

#include "base/arch/arch.h"
#include "input/file.h"
#include "modules/frame_index.h"
#include "util/text.h"

static int64_t time_of_writing(const struct code_file *file)
{
    struct stat status;

    return fstat(file->elf->fd, &status) == 0 ? modified_ns(&status) : 0;
}

bool code_file_was_overwritten(const struct code_file *file)
{
    return time_of_writing(file) != file->modified_ns;
}

bool code_file_is_foreign(const struct code_file *file)
{
    return file->elf && file->elf->header.e_phentsize != sizeof(ElfW(Phdr));
}

struct code_file *code_file_new(const char *path, struct elf_file *elf)
{
    struct code_file *file = xcalloc(1, sizeof(*file));

    file->path = intern(path);
    file->elf = elf;
    file->mapping = NO_ID;
    if (elf) {
        file->own_path = intern_format("/proc/self/fd/%d", elf->fd);
        file->modified_ns = time_of_writing(file);
    }
    return file;
}

/* A file that is overwritten while we have it mapped must not cost the recording. */
static void read_as_zeros(int number, siginfo_t *info, void *context)
{
    size_t page = (size_t)getpagesize();

    (void)context;
    if (info->si_code != BUS_ADRERR ||
        mmap((char *)info->si_addr - (uintptr_t)info->si_addr % page, page, PROT_READ | PROT_WRITE,
             MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0) == MAP_FAILED) {
        signal(number, SIG_DFL);
        raise(number);
    }
}

/* As the loader would, but all of it for reading only. */
static bool map_segments(struct code_file *file, const ElfW(Phdr) * segments, size_t count)
{
    uintptr_t page = (uintptr_t)getpagesize(), low = UINTPTR_MAX, high = 0;

    for (const ElfW(Phdr) *at = segments; at < segments + count; at++) {
        if (at->p_type != PT_LOAD)
            continue;
        if (at->p_filesz > at->p_memsz || at->p_vaddr + at->p_memsz < at->p_vaddr)
            return false;
        low = MIN(low, at->p_vaddr & -page);
        high = MAX(high, at->p_vaddr + at->p_memsz);
    }

    void *memory = mmap(NULL, high - low, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED)
        return false;
    file->memory = memory;
    file->memory_size = high - low;
    file->bias = (uintptr_t)memory - low;
    sigaction(SIGBUS, &(struct sigaction){.sa_sigaction = read_as_zeros, .sa_flags = SA_SIGINFO},
              NULL);
    for (const ElfW(Phdr) *at = segments; at < segments + count; at++) {
        uintptr_t lead = at->p_vaddr % page;

        if (at->p_type == PT_LOAD && at->p_filesz &&
            mmap((char *)memory + (at->p_vaddr - lead - low), lead + at->p_filesz, PROT_READ,
                 MAP_PRIVATE | MAP_FIXED, file->elf->fd,
                 (off_t)(at->p_offset - lead)) == MAP_FAILED)
            return false;
    }
    return true;
}

/* The code that makecontext has a coroutine return to begins alike in every build of glibc. */
static uintptr_t find_coroutine_return(const struct elf_image *image)
{
    enum { COMPARED_BYTES = 7 };
    _Alignas(16) char stack[256];
    ucontext_t context = {.uc_stack = {.ss_sp = stack, .ss_size = sizeof(stack)}};

    makecontext(&context, abort, 0);

    uintptr_t own = arch_coroutine_return_address(&context);
    for (size_t i = 0; own && i < image->tables.count; i++) {
        uintptr_t start = image->tables.base + (uintptr_t)image->tables.index[i].function;

        /* NOLINTBEGIN(performance-no-int-to-ptr): the walker holds addresses as numbers. */
        if (start >= image->code_start && start + COMPARED_BYTES <= image->readable_end &&
            memcmp((const void *)start, (const void *)own, COMPARED_BYTES) == 0)
            return start;
        /* NOLINTEND(performance-no-int-to-ptr) */
    }
    return 0;
}

static bool is_c_library(const char *path)
{
    const char *name = base_name(path);

    return starts_with(name, "libc.so") || starts_with(name, "libc-2") || starts_with(name, "ld-");
}

/* A library that is linked with the C library names the versions that it needs. */
static bool is_static_program(const struct elf_file *elf, const ElfW(Phdr) * segments, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (segments[i].p_type == PT_INTERP)
            return false;
    return elf->header.e_entry && !elf_file_section(elf, ".gnu.version_r", NULL);
}

void code_file_load(struct code_file *file)
{
    const struct elf_file *elf = file->elf;
    bool was_loaded = file->is_loaded;
    size_t count;

    file->is_loaded = true;
    if (was_loaded || !elf || code_file_is_foreign(file) || elf_getphdrnum(elf->elf, &count) != 0)
        return;

    const ElfW(Phdr) *segments =
        sizeof(uintptr_t) == 8 ? (void *)elf64_getphdr(elf->elf) : (void *)elf32_getphdr(elf->elf);
    if (!segments || !map_segments(file, segments, count) ||
        !elf_describe(segments, count, file->bias, &file->image))
        return;
    if (!file->image.tables.count)
        frame_index_build(&file->image.tables, file->own_path, file->bias);
    file->can_walk = true;
    file->is_go = elf_file_section(elf, ".go.buildinfo", NULL);
    file->is_runtime =
        is_c_library(file->path) || (!file->is_go && is_static_program(elf, segments, count));
    if (file->is_runtime)
        file->coroutine_return = find_coroutine_return(&file->image);
}

void code_file_free(struct code_file *file)
{
    if (file->memory)
        munmap(file->memory, file->memory_size);
    elf_file_close(file->elf);
    free(file);
}
