#include "symbols/disassembly.h"

#include <stdlib.h>

#include "symbols/decoder.h"
#include "symbols/module.h"
#include "symbols/short_names.h"
#include "util/text.h"

struct listing {
    struct module *module;
    struct decoder decoder;
    const struct sampled_address *addresses;
    size_t count;
    source_frames frames;
    instruction_list *result;
};

static struct source_frame innermost_frame(struct listing *listing, uint64_t address)
{
    module_find_frames(listing->module, address, &listing->frames, NULL);
    return listing->frames.items[0];
}

/* An x86 instruction that Capstone does not know has no known length either. Decoding on from the
 * next byte would show instructions that are not there, so this skips to a sure start: a sampled
 * instruction, or a new source line. */
static uint64_t next_sure_start(struct listing *listing, struct extent rest)
{
    for (size_t i = 0; i < listing->count; i++) {
        uint64_t sampled = listing->addresses[i].address - listing->module->bias;
        if (listing->addresses[i].is_leaf && sampled > rest.start && sampled < rest.end)
            rest.end = sampled;
    }
    int64_t line = innermost_frame(listing, rest.start).line;
    uint64_t address = rest.start + 1;
    while (address < rest.end && innermost_frame(listing, address).line == line)
        address++;
    return address;
}

static const char *instruction_text(struct listing *listing, struct extent function)
{
    const cs_insn *decoded = listing->decoder.instruction;
    if (decoded->id == 0)
        return intern("(unknown to Capstone)");
    const char *text =
        intern_format("%s%s%s", decoded->mnemonic, *decoded->op_str ? " " : "", decoded->op_str);
    uint64_t target;
    if (!decoder_branch_target(&listing->decoder, &target) ||
        (target >= function.start && target < function.end) ||
        !range_index_find(&listing->module->binary->code, target))
        return text;
    module_find_frames(listing->module, target, &listing->frames, NULL);
    const char *callee = listing->frames.items[listing->frames.count - 1].function.name;
    return intern_format("%s <%s>", text, short_name(callee));
}

static void add_function(struct listing *listing, const uint8_t *code, struct extent function)
{
    for (struct extent rest = function; rest.start < rest.end;) {
        const cs_insn *decoded =
            decoder_decode(&listing->decoder, code + (rest.start - function.start), rest);
        uint64_t end = decoded->id == 0 && listing->decoder.architecture == CS_ARCH_X86
                           ? next_sure_start(listing, rest)
                           : rest.start + decoded->size;
        struct source_frame frame = innermost_frame(listing, rest.start);
        ARRAY_PUSH(*listing->result, (struct instruction){
                                         .address = rest.start + listing->module->bias,
                                         .size = end - rest.start,
                                         .file_address = rest.start,
                                         .text = instruction_text(listing, function),
                                         .function = short_name(frame.function.name),
                                         .file = frame.file,
                                         .line = frame.line,
                                     });
        rest.start = end;
    }
}

static bool add_functions(struct listing *listing, struct error *error)
{
    struct module *module = listing->module;
    uint64_t done = 0;
    for (size_t i = 0; i < listing->count; i++) {
        uint64_t address = listing->addresses[i].address - module->bias;
        if (address < done)
            continue;
        struct symbol symbol;
        module_find_symbol(module, address, &symbol);
        if (symbol.extent.start < done)
            symbol.extent.start = done;
        const uint8_t *code = elf_file_bytes(module->binary, symbol.extent);
        if (!code)
            return fail(error, "%s does not hold its code; give the binary as an argument",
                        module->binary->path);
        add_function(listing, code, symbol.extent);
        done = symbol.extent.end;
    }
    return true;
}

static bool open_module(struct disassembler *disassembler, uint32_t id, struct error *error)
{
    if (id == NO_ID)
        return fail(error, "the profile gives no module for it");
    if (disassembler->module && disassembler->mapping == id)
        return true;
    const struct mapping *mapping = &disassembler->profile->mappings.items[id];
    if (mapping->is_generated)
        return fail(error, "it is generated code, which no binary holds");
    if (mapping->limit == mapping->start)
        return fail(
            error,
            "the profile does not say where %s was loaded; for perf's samples, use perf annotate",
            mapping->path);
    struct search_failure failure;
    module_close(disassembler->module);
    disassembler->mapping = id;
    disassembler->module = module_start_opening(mapping, disassembler->options, &failure);
    if (disassembler->module) {
        module_finish_opening(disassembler->module, disassembler->options);
        return true;
    }
    if (failure.other_build)
        return fail(error, "%s has changed since the recording", failure.other_build);
    return fail(error, "its binary %s was not found; give it as an argument", mapping->path);
}

bool disassemble(struct disassembler *disassembler, uint32_t mapping,
                 const struct sampled_address *addresses, size_t count, instruction_list *result,
                 struct error *error)
{
    if (!open_module(disassembler, mapping, error) || !disassembler->module)
        return false;
    struct listing listing = {
        .module = disassembler->module, .addresses = addresses, .count = count, .result = result};
    if (!decoder_open(&listing.decoder, listing.module->binary))
        return fail(error, "%s is not for x86-64, i386 or AArch64", listing.module->binary->path);
    bool ok = add_functions(&listing, error);
    decoder_close(&listing.decoder);
    free(listing.frames.items);
    return ok;
}

void disassembler_release(struct disassembler *disassembler)
{
    module_close(disassembler->module);
}
