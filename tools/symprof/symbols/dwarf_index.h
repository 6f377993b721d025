/* Looks addresses up in a module's DWARF, and reads only the units and functions that hold them. */
#ifndef SYMPROF_SYMBOLS_DWARF_INDEX_H
#define SYMPROF_SYMBOLS_DWARF_INDEX_H

#include "symbols/dwarf_members.h"
#include "symbols/elf_file.h"
#include "symbols/options.h"
#include "symbols/source_frame.h"

/* NULL if the DWARF is unreadable. The file must outlive the result. Any thread may call it. */
struct dwarf_index *dwarf_index_open(struct elf_file *file, struct error *error);
/* Finds the part that dwz moved to another file, if any. Call once, before any lookup. */
void dwarf_index_attach_shared_file(struct dwarf_index *index,
                                    const struct symbol_options *options);
/* Takes NULL too. */
void dwarf_index_close(struct dwarf_index *index);

/* Speeds up the lookup of the starts of these ranges, in their order. Call at most once. */
void dwarf_index_expect(struct dwarf_index *index, const struct range_index *addresses);

/* Adds the address's frames, if any, to an empty list. A function may be left without a name. */
void dwarf_index_find(struct dwarf_index *index, uint64_t address, source_frames *frames);

/* The path of the unit at this address, if it has this interned file name; or else the name. */
const char *dwarf_index_complete_path(struct dwarf_index *index, uint64_t address,
                                      const char *name);

/* See dwarf_find_members. */
void dwarf_index_find_members(struct dwarf_index *index, struct member_query *queries,
                              size_t count);

enum definition { DEFINITION_UNKNOWN, DEFINITION_FOUND, DEFINITION_ABSENT };

/* Whether the source of the code at this address defines a function with this interned symbol. An
 * alias has no definition. */
enum definition dwarf_index_defines(struct dwarf_index *index, uint64_t address, const char *symbol,
                                    bool in_any_unit);

#endif
