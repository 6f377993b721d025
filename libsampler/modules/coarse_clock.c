#include "modules/coarse_clock.h"

#include "base/text.h"

#include <link.h>

SAMPLE_DATA vdso_clock_function *_Atomic vdso_clock;

static bool is_clock_gettime(const char *name)
{
    return text_equals(name, "__vdso_clock_gettime") || text_equals(name, "__kernel_clock_gettime");
}

/* The kernel maps the whole file, so its section headers are there too. */
static uintptr_t find_function(uintptr_t file)
{
    const ElfW(Ehdr) *header = (const void *)file;
    const ElfW(Shdr) *sections = (const void *)(file + header->e_shoff);

    for (const ElfW(Shdr) *table = sections; table < sections + header->e_shnum; table++) {
        const ElfW(Sym) *symbols = (const void *)(file + table->sh_offset);

        for (size_t i = 0; table->sh_type == SHT_DYNSYM && i < table->sh_size / sizeof *symbols;
             i++) {
            const char *names = (const char *)(file + sections[table->sh_link].sh_offset);

            if (symbols[i].st_shndx < header->e_shnum &&
                is_clock_gettime(names + symbols[i].st_name))
                return file + symbols[i].st_value - sections[symbols[i].st_shndx].sh_addr +
                       sections[symbols[i].st_shndx].sh_offset;
        }
    }
    return 0;
}

void coarse_clock_init(uintptr_t vdso)
{
    vdso_clock = vdso ? (vdso_clock_function *)find_function(vdso) : NULL;
}
