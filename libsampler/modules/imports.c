#include "modules/imports.h"

#include "base/text.h"

#include <link.h>
#include <string.h>

struct search {
    const char *text;
    size_t size;
    uintptr_t except;
};

static bool holds(const struct dl_phdr_info *info, uintptr_t address)
{
    for (size_t i = 0; i < info->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &info->dlpi_phdr[i];

        if (segment->p_type == PT_LOAD &&
            address - info->dlpi_addr - segment->p_vaddr < segment->p_memsz)
            return true;
    }
    return false;
}

/* The dynamic section gives the size of the table of names, but not that of the symbols. */
static int mentions(struct dl_phdr_info *info, size_t size, void *argument)
{
    const struct search *search = argument;
    const ElfW(Dyn) *entry = NULL;
    uintptr_t names = 0;
    size_t names_size = 0;

    (void)size;
    for (size_t i = 0; i < info->dlpi_phnum; i++) {
        if (info->dlpi_phdr[i].p_type == PT_DYNAMIC)
            entry = (const ElfW(Dyn) *)(info->dlpi_addr + info->dlpi_phdr[i].p_vaddr);
    }
    for (; entry && entry->d_tag != DT_NULL; entry++) {
        if (entry->d_tag == DT_STRTAB)
            names = entry->d_un.d_ptr;
        else if (entry->d_tag == DT_STRSZ)
            names_size = entry->d_un.d_val;
    }
    /* glibc has added the bias, where the section is writable; musl has not. */
    if (!holds(info, names))
        names += info->dlpi_addr;
    return names && names_size && holds(info, names) && !holds(info, (uintptr_t)mentions) &&
           !holds(info, search->except) &&
           memmem((const void *)names, names_size, search->text, search->size);
}

bool other_module_mentions(const char *name)
{
    return dl_iterate_phdr(mentions, &(struct search){name, strlen(name), 0});
}

bool other_module_names(const char *name, uintptr_t except)
{
    char between_nuls[64] = {0};
    struct text text = text_copy(between_nuls + 1, sizeof between_nuls - 1, name);

    return dl_iterate_phdr(mentions, &(struct search){between_nuls, text.length + 2, except});
}
