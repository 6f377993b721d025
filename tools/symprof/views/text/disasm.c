/* --disasm: machine code, with the cost of each instruction and the source that it came from. */
#include <inttypes.h>
#include <stdlib.h>

#include "input/source.h"
#include "symbols/disassembly.h"
#include "util/printable.h"
#include "util/text.h"
#include "views/text/routines.h"
#include "views/views.h"

struct printer {
    const struct report *report;
    const struct source_options *source_options;
    struct disassembler disassembler;
    struct key_table paths;
    ARRAY(struct source_file *) sources; /* for each path, or NULL */
    uint32_t location;                   /* one in the module that is being printed */
    FILE *out;
};

static const struct location *location_of(const struct profile *profile, const struct spot *spot)
{
    return &profile->locations.items[spot->frame->location];
}

static int compare_spots(const void *left, const void *right, void *profile)
{
    const struct location *a = location_of(profile, left), *b = location_of(profile, right);
    return a->mapping != b->mapping ? COMPARE(a->mapping, b->mapping)
                                    : COMPARE(a->address, b->address);
}

static void print_source_of(struct printer *printer, const struct instruction *instruction)
{
    bool added;
    uint32_t id = key_table_add(&printer->paths, (const void *)&instruction->file,
                                sizeof instruction->file, &added);
    if (added)
        ARRAY_PUSH(printer->sources, source_file_find(instruction->file, printer->source_options));
    const struct source_file *source = printer->sources.items[id];
    if (added && source)
        print_source_doubt(
            printer->report, source, instruction->file, printer->location, instruction->line,
            intern_format("%34s; %s: ", "", printable(base_name(instruction->file))), printer->out);
    const char *text = source ? source_line(source, instruction->line) : NULL;
    if (!text)
        return;
    while (*text == ' ' || *text == '\t')
        text++;
    fprintf(printer->out, "%34s; ", "");
    put_source_line(printer->out, text);
    fputc('\n', printer->out);
}

static void print_instruction(struct printer *printer, const struct instruction *instruction,
                              const struct instruction *previous, struct tally cost)
{
    if (previous && previous->address + previous->size != instruction->address)
        fprintf(printer->out, "%32s\n", "...");
    bool starts_line = instruction->line > 0 && (!previous || previous->line != instruction->line ||
                                                 previous->file != instruction->file);
    if (starts_line)
        print_source_of(printer, instruction);
    print_tally(printer->report, cost, printer->out);
    fprintf(printer->out, "%10" PRIx64 ": %-*s", instruction->file_address, starts_line ? 40 : 0,
            printable(instruction->text));
    if (starts_line)
        fprintf(printer->out, " ;%s %s:%" PRId64, printable(instruction->function),
                printable(base_name(instruction->file)), instruction->line);
    fputc('\n', printer->out);
}

static void print_instructions(struct printer *printer, const instruction_list *instructions,
                               const struct spot *spots, size_t count)
{
    size_t next = 0;
    for (size_t i = 0; i < instructions->count; i++) {
        const struct instruction *instruction = &instructions->items[i];
        /* A caller's address lies inside its call. */
        struct tally cost = {0};
        for (; next < count && location_of(printer->report->profile, &spots[next])->address <
                                   instruction->address + instruction->size;
             next++) {
            cost_add(&cost.flat, spots[next].cost.flat);
            cost_add(&cost.cum, spots[next].cost.cum);
        }
        print_instruction(printer, instruction, i > 0 ? instruction - 1 : NULL, cost);
    }
}

/* The spots of one routine in one module. */
static bool print_module(struct printer *printer, const struct spot *spots, size_t count)
{
    const struct profile *profile = printer->report->profile;
    struct sampled_address *addresses = xcalloc(count, sizeof *addresses);
    for (size_t i = 0; i < count; i++)
        addresses[i] = (struct sampled_address){location_of(profile, &spots[i])->address,
                                                spots[i].cost.flat.value != 0};
    instruction_list instructions = {0};
    struct error error;
    bool ok = disassemble(&printer->disassembler, location_of(profile, spots)->mapping, addresses,
                          count, &instructions, &error);
    printer->location = spots->frame->location;
    if (ok)
        print_instructions(printer, &instructions, spots, count);
    else
        complain("cannot disassemble %s: %s", spots->frame->name, error.text);
    free(instructions.items);
    free(addresses);
    return ok;
}

static bool print_code(const struct report *report, struct routine *routine, void *printer,
                       FILE *out)
{
    ARRAY_SORT(routine->spots, compare_spots, report->profile);
    print_routine_heading(report, routine, "", out);
    const struct spot *spots = routine->spots.items;
    bool any = false;
    for (size_t start = 0, end = 0; start < routine->spots.count; start = end) {
        uint32_t mapping = location_of(report->profile, &spots[start])->mapping;
        while (end < routine->spots.count &&
               location_of(report->profile, &spots[end])->mapping == mapping)
            end++;
        if (mapping != NO_ID && end - start < routine->spots.count)
            fprintf(out, "In %s:\n", printable(report->profile->mappings.items[mapping].path));
        any |= print_module(printer, &spots[start], end - start);
    }
    return any;
}

int view_disasm(const struct report *report, const struct view_options *options, FILE *out)
{
    struct printer printer = {
        .report = report,
        .source_options = &options->sources,
        .disassembler = {.profile = report->profile, .options = options->symbols},
        .out = out,
    };
    int status =
        print_routines(report, options, "disasm", SPOT_LOCATION, print_code, &printer, out);
    for (size_t i = 0; i < printer.sources.count; i++)
        source_file_close(printer.sources.items[i]);
    free((void *)printer.sources.items);
    key_table_release(&printer.paths);
    disassembler_release(&printer.disassembler);
    return status;
}
