/* Usage: copied_stack PROGRAM [ARGUMENT...]
 * Runs a program until it stops itself, copies its registers and stack, and kills it. Then walks
 * the copy as symprof would: with the walker alone, and with modules read from their files. Prints
 * each frame's module and its offset there. */
#include "unwind/walk.h"

#include <assert.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ptrace.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <unistd.h>

enum { COPY_SIZE = 64 * 1024, MAX_IMAGE_SIZE = 64 << 20 };

static struct module_table modules;
static struct rule_cache rules;
static uintptr_t biases[MAX_MODULES], copy[COPY_SIZE / sizeof(uintptr_t)];

static void read_at(FILE *file, size_t offset, void *bytes, size_t size)
{
    fseek(file, (long)offset, SEEK_SET);

    size_t count = fread(bytes, 1, size, file);
    assert(count == size);
}

/* `start` is where the file's first byte lay in the other process. */
static void add_module(const char *path, uintptr_t start)
{
    FILE *file = fopen(path, "rb");
    char *memory = calloc(1, MAX_IMAGE_SIZE);
    ElfW(Phdr) segments[32];
    struct elf_image image;
    ElfW(Ehdr) header;
    uintptr_t first = UINTPTR_MAX;

    assert(file && memory);
    read_at(file, 0, &header, sizeof header);
    read_at(file, header.e_phoff, segments, header.e_phnum * sizeof *segments);
    for (const ElfW(Phdr) *at = segments; at < segments + header.e_phnum; at++) {
        first = at->p_type == PT_LOAD && at->p_vaddr < first ? at->p_vaddr : first;
        if (at->p_type == PT_LOAD)
            read_at(file, at->p_offset, memory + at->p_vaddr - first, at->p_filesz);
    }
    fclose(file);

    bool has_code = elf_describe(segments, header.e_phnum, (uintptr_t)memory - first, &image);
    assert(has_code);
    elf_image_shift(&image, start - (uintptr_t)memory);

    struct module *module = module_add(&modules, &image, strdup(path));
    module_make_permanent(&modules, module);
    biases[module->id] = start - first;
}

static void add_modules(int pid)
{
    char line[4200];

    snprintf(line, sizeof line, "/proc/%d/maps", pid);

    FILE *maps = fopen(line, "r");
    while (fgets(line, sizeof line, maps)) {
        line[strcspn(line, "\n")] = '\0';
        if (strstr(line, "p 00000000 ") && strchr(line, '/'))
            add_module(strchr(line, '/'), (uintptr_t)strtoull(line, NULL, 16));
    }
    fclose(maps);
}

static struct registers registers_of(int pid)
{
#ifdef __x86_64__
    /* Where each DWARF register is in the kernel's set. */
    static const int places[] = {10, 12, 11, 5, 13, 14, 4, 19, 9, 8, 7, 6, 3, 2, 1, 0, 16};
    const int pc = 16;
#else
    const int pc = 32;
    int places[ARCH_REGISTERS];

    for (int number = 0; number < ARCH_REGISTERS; number++)
        places[number] = number;
#endif
    uintptr_t set[64] = {0};
    struct registers registers = {0};

    ptrace(PTRACE_GETREGSET, pid, NT_PRSTATUS, &(struct iovec){set, sizeof set});
    registers.pc = set[pc];
    for (unsigned number = 0; number < ARCH_REGISTERS; number++)
        register_set(&registers, number, set[places[number]]);
    return registers;
}

static bool refuse(struct memory_source *source, void *bytes, uintptr_t address, size_t size)
{
    (void)source, (void)bytes, (void)address, (void)size;
    return false;
}

static int run_until_stopped(char **command)
{
    int pid = fork(), status = 0;

    if (pid == 0) {
        ptrace(PTRACE_TRACEME, 0, NULL, NULL);
        _exit(execv(command[0], command));
    }
    while (waitpid(pid, &status, 0) == pid && WIFSTOPPED(status) && WSTOPSIG(status) != SIGSTOP)
        ptrace(PTRACE_CONT, pid, NULL, (long)(WSTOPSIG(status) == SIGTRAP ? 0 : WSTOPSIG(status)));
    assert(WIFSTOPPED(status));
    return pid;
}

int main(int argc, char **argv)
{
    assert(argc > 1);

    int pid = run_until_stopped(argv + 1);
    struct registers registers = registers_of(pid);
    uintptr_t sp = registers.value[ARCH_SP];
    ssize_t size = process_vm_readv(pid, &(struct iovec){copy, sizeof copy}, 1,
                                    &(struct iovec){(void *)sp, sizeof copy}, 1, 0);

    assert(size > 0);
    add_modules(pid);
    kill(pid, SIGKILL);
    waitpid(pid, NULL, 0);

    live_frame frames[TRACE_CAPACITY];
    struct walk walk;
    walk_begin(&walk, (struct code_map){&modules, &rules},
               reader_of_copy(&(struct stack_extent){0}, copy, sp, (size_t)size,
                              &(struct memory_source){refuse}),
               frames, TRACE_WALK_LIMIT);
    trace_finish(&walk.trace, walk_from_registers(&walk, &registers));
    for (size_t i = 0; i < walk.trace.depth; i++) {
        unsigned id = live_frame_module(frames[i]);

        printf("%#" PRIx64 " %s\n",
               (frames[i] & LIVE_ADDRESS_MASK) - biases[id] - !!(frames[i] & LIVE_RETURN_ADDRESS),
               id ? module_with_id(&modules, id)->path : "none");
    }
    return 0;
}
