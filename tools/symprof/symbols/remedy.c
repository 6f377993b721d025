#include "symbols/remedy.h"

#include <string.h>

#include "symbols/file_identity.h"
#include "util/text.h"

static bool is_vdso(const struct mapping *mapping)
{
    return strcmp(mapping->path, VDSO_PATH) == 0;
}

#define VDSO_REMEDY "It is the kernel's code for clock_gettime and the like; see its callers."
#define GIVE_THE_FILE "as an argument, or its folder with --symbol-path."

void explain_missing_module(struct mapping *mapping, const struct search_failure *failure)
{
    mapping->status = SYMBOLS_FILE_MISSING;
    if (is_vdso(mapping)) {
        mapping->status = SYMBOLS_STRIPPED;
        mapping->remedy = VDSO_REMEDY;
    } else if (failure->other_build && !*mapping->build_id) {
        mapping->status = SYMBOLS_MISMATCH;
        mapping->remedy =
            intern_format("It has no build id, and the code of %s is not that which "
                          "ran. Record again, or give the file that ran " GIVE_THE_FILE,
                          failure->other_build);
    } else if (failure->other_build) {
        mapping->status = SYMBOLS_MISMATCH;
        mapping->remedy = intern_format("%s does not have the recorded build id, %s. Record again, "
                                        "or give the file that ran " GIVE_THE_FILE,
                                        failure->other_build, mapping->build_id);
    } else if (*failure->cause.text) {
        mapping->remedy =
            intern_format("%s. Give the file that ran " GIVE_THE_FILE, failure->cause.text);
    } else if (had_vanished(mapping->path)) {
        bool can_search = is_identifiable(mapping) || !is_private_path(mapping->path);
        mapping->remedy = intern_format("The program loaded it from memory, a descriptor or a file "
                                        "that it then deleted. Give a copy of it %s",
                                        can_search ? GIVE_THE_FILE : "as an argument.");
    } else {
        mapping->remedy = intern_format("Give a copy of %s " GIVE_THE_FILE, mapping->path);
    }
}

void explain_changed_module(struct mapping *mapping)
{
    mapping->status = SYMBOLS_MISMATCH;
    mapping->remedy = "It has no build id, and is newer than the profile. Record again, or give a "
                      "copy of the file that ran as an argument.";
}

static const char *remedy_for_unnamed(const struct mapping *mapping, const struct module *module)
{
    if (is_vdso(mapping))
        return VDSO_REMEDY;
    if (!*mapping->path && module->binary->header.e_type == ET_DYN)
        return "The profile does not say where this position-independent program was loaded.";
    if (!module->symbols.has_locals && elf_file_was_made_by(module->binary, "rustc version"))
        return "It is stripped: set debug = true and strip = false under [profile.release] in "
               "Cargo.toml, or give the unstripped file with --debug-file.";
    if (module->symbols.has_locals)
        return "No symbol covers that code; in assembly, give each function a .type and a .size.";
    if (starts_with(module->label, "libc.so") || starts_with(module->label, "libm.so") ||
        starts_with(module->label, "ld-linux"))
        return "Install libc6-dbg (or glibc-debuginfo).";
    if (starts_with(mapping->path, "/usr/") || starts_with(mapping->path, "/lib") ||
        starts_with(mapping->path, "/bin/"))
        return "It is stripped: install its -dbgsym or -debuginfo package, or set DEBUGINFOD_URLS.";
    return "It is stripped: give the unstripped file or its debug file with --debug-file.";
}

void explain_unnamed_code(struct mapping *mapping, const struct module *module)
{
    mapping->status = SYMBOLS_STRIPPED;
    mapping->remedy = remedy_for_unnamed(mapping, module);
}
