#include "outside/kernel_symbols.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "outside/proc_files.h"
#include "util/text.h"

#define KALLSYMS "/proc/kallsyms"

/* The list has no sizes. Code that lies further on was loaded later, or generated. */
enum { LARGEST_FUNCTION = 256 << 10 };

struct kernel_symbol {
    uint64_t address;
    uint32_t name;     /* where it starts among the names; a tab and "[module]" may follow it */
    uint32_t location; /* or NO_ID */
    char type;
};

/* The line is "ADDRESS TYPE NAME". */
static void add_symbol(struct kernel_symbols *symbols, char *line)
{
    uint64_t address = strtoull(line, &line, 16);
    size_t length = strcspn(line, "\n");

    if (!address || length <= strlen(" t ") || !strchr("tTwW", line[1]))
        return;
    ARRAY_PUSH(symbols->all,
               (struct kernel_symbol){address, (uint32_t)symbols->names.count, NO_ID, line[1]});
    line[length] = '\0';
    for (size_t i = strlen(" t "); i <= length; i++)
        ARRAY_PUSH(symbols->names, line[i]);
}

/* Of several names for one address, the best comes last: a global one, then the plainest. */
static int compare_symbols(const void *left, const void *right, void *names)
{
    const struct kernel_symbol *a = left, *b = right;

    if (a->address != b->address)
        return COMPARE(a->address, b->address);
    if ((a->type == 'T') != (b->type == 'T'))
        return a->type == 'T' ? 1 : -1;

    int order = COMPARE(strspn((char *)names + b->name, "_"), strspn((char *)names + a->name, "_"));
    return order ? order : COMPARE(a->name, b->name);
}

bool kernel_symbols_read(struct kernel_symbols *symbols, struct error *error)
{
    FILE *file = fopen(KALLSYMS, "re");
    char line[1024];

    if (!file)
        return fail(error, "their names are in " KALLSYMS ", which cannot be read: %s",
                    strerror(errno));
    while (fgets(line, sizeof(line), file))
        add_symbol(symbols, line);
    fclose(file);
    ARRAY_SORT(symbols->all, compare_symbols, symbols->names.items);
    if (symbols->all.count)
        return true;
    return fail(error,
                KALLSYMS " hides their addresses. That needs CAP_SYSLOG, which root has, with "
                         "kernel.kptr_restrict at most 1; or else that setting at 0 and "
                         "kernel.perf_event_paranoid at most 1 (they are %ld and %ld)",
                read_kernel_setting("kptr_restrict", 0),
                read_kernel_setting("perf_event_paranoid", 0));
}

static uint32_t add_function(struct profile *profile, const char *symbol)
{
    size_t length = strcspn(symbol, "\t");
    const char *module = symbol[length] ? symbol + length + strlen("\t[") : NULL;
    struct mapping mapping = {.path = module ? intern_format(KERNEL_PATH_PREFIX ".%s", module)
                                             : KERNEL_PATH_PREFIX "]",
                              .status = SYMBOLS_FOUND};
    /* A compiler's clone, such as read.isra.0, counts as its function. */
    const char *name = intern_format("%.*s" KERNEL_SUFFIX, (int)strcspn(symbol, ".\t"), symbol);
    struct function function = {name, name, intern(""), 0, NULL};
    struct line line = {.function = profile_add_function(profile, &function)};

    return profile_add_location(profile, profile_add_mapping(profile, &mapping), 0, &line, 1);
}

uint32_t kernel_location(struct kernel_symbols *symbols, struct profile *profile, uint64_t address)
{
    size_t low = 0, high = symbols->all.count;

    while (low < high) {
        size_t middle = (low + high) / 2;

        if (symbols->all.items[middle].address <= address)
            low = middle + 1;
        else
            high = middle;
    }

    struct kernel_symbol *symbol = low ? &symbols->all.items[low - 1] : NULL;
    if (!symbol || address - symbol->address > LARGEST_FUNCTION)
        return add_function(profile, "[unknown]");
    if (symbol->location == NO_ID)
        symbol->location = add_function(profile, symbols->names.items + symbol->name);
    return symbol->location;
}

void kernel_symbols_release(struct kernel_symbols *symbols)
{
    free(symbols->all.items);
    free(symbols->names.items);
    *symbols = (struct kernel_symbols){0};
}
