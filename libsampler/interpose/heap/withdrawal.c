#include "interpose/heap/withdrawal.h"

#include "base/sys.h"
#include "modules/imports.h"

#include <link.h>
#include <string.h>
#include <sys/auxv.h>

/* NOLINTNEXTLINE(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
__attribute__((weak, visibility("hidden"))) extern const ElfW(Ehdr) __ehdr_start;

#ifndef __GLIBC__
extern ElfW(Dyn) _DYNAMIC[]; /* musl's link.h lacks it */
#endif

static uintptr_t own_table(long tag)
{
    uintptr_t base = (uintptr_t)&__ehdr_start;
    const ElfW(Dyn) *entry = _DYNAMIC;

    while (entry->d_tag != DT_NULL && entry->d_tag != tag)
        entry++;
    /* glibc has added the base, and musl has not. */
    return entry->d_tag == DT_NULL ? 0 : entry->d_un.d_ptr + (entry->d_un.d_ptr < base ? base : 0);
}

static long protection_at(uintptr_t address)
{
    uintptr_t base = (uintptr_t)&__ehdr_start;
    const ElfW(Phdr) *segment = (const void *)(base + __ehdr_start.e_phoff);

    while (segment->p_type != PT_LOAD || address - base - segment->p_vaddr >= segment->p_memsz)
        segment++;
    return PROT_READ | (segment->p_flags & PF_W ? PROT_WRITE : 0) |
           (segment->p_flags & PF_X ? PROT_EXEC : 0);
}

void withdraw_unused(const char *const *names, size_t count, const char *common)
{
    const uint32_t *hash_table = (const uint32_t *)own_table(DT_HASH);
    const char *strings = (const char *)own_table(DT_STRTAB);
    ElfW(Sym) *symbols = (void *)own_table(DT_SYMTAB);

    if (!hash_table || !strings || !symbols)
        return;

    ElfW(Sym) *end = symbols + hash_table[1];
    uintptr_t start = (uintptr_t)symbols & -getauxval(AT_PAGESZ), size = (uintptr_t)end - start;
    long protection = protection_at((uintptr_t)symbols);
    bool may_be_used = other_module_mentions(common);

    if (SYS(SYS_mprotect, start, size, protection | PROT_WRITE) != 0)
        return;
    for (ElfW(Sym) *symbol = symbols; symbol < end; symbol++) {
        const char *name = strings + symbol->st_name;

        for (size_t i = 0; strstr(name, common) && i < count; i++) {
            /* Both loaders pass over a symbol that has no value. */
            if (strcmp(name, names[i]) == 0 && !(may_be_used && other_module_names(name, 0)))
                symbol->st_value = 0;
        }
    }
    SYS(SYS_mprotect, start, size, protection);
}
