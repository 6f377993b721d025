/* The function symbols of a module, gathered from all of its files. */
#ifndef SYMPROF_SYMBOLS_SYMBOL_TABLE_H
#define SYMPROF_SYMBOLS_SYMBOL_TABLE_H

#include "symbols/elf_file.h"
#include "util/key_table.h"

/* Starts zeroed. It borrows from the files, which must outlive it. */
struct symbol_table {
    ARRAY(struct raw_symbol) symbols;
    struct range_index index;
    struct key_table exported; /* the names that are not static; filled on first need */
    bool has_locals;           /* from a full symbol table, so the module is not stripped */
    bool linker_can_fold;
    bool is_go; /* there, "main.cold" is a function of its own */
};

/* Strings are interned. */
struct symbol {
    /* Without a version, and without the suffix of a compiler's clone: foo for foo.part.0. */
    const char *name;
    /* The source file of a static function, without its folder; otherwise "". */
    const char *file;
    struct extent extent;
    bool is_local, is_weak;
    bool is_label; /* local and without a type, so perhaps a place within a function */
};

typedef ARRAY(struct symbol) symbol_list;

void symbol_table_add_file(struct symbol_table *table, const struct elf_file *file);
/* Call once, after the last file. */
void symbol_table_sort(struct symbol_table *table);
void symbol_table_release(struct symbol_table *table);

/* The symbol whose extent holds the address. Of aliases, the one that programs call it by. */
bool symbol_table_find(struct symbol_table *table, uint64_t address, struct symbol *symbol);
/* The same among symbols that start exactly there, which may have no size. */
bool symbol_table_find_start(struct symbol_table *table, uint64_t address, struct symbol *symbol);
/* The first symbol without a size in the extent. */
bool symbol_table_next_unsized(struct symbol_table *table, struct extent extent,
                               struct symbol *symbol);
/* The part of `bounds` around the address that no symbol with a size covers. */
struct extent symbol_table_room(const struct symbol_table *table, uint64_t address,
                                struct extent bounds);
/* If several functions start at the address, lists them with the best first. */
void symbol_table_aliases(struct symbol_table *table, uint64_t address, symbol_list *aliases);
/* The name of the indirect function whose resolver is at this address, or NULL. */
const char *symbol_table_indirect_name(const struct symbol_table *table, uint64_t address);

#endif
