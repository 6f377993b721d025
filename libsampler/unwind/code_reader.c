#include "unwind/code_reader.h"

#include "unwind/walk_steps.h"

void code_reader_begin(struct code_reader *reader, struct walk *walk, const struct module *running,
                       uintptr_t running_page)
{
    reader->walk = walk;
    reader->running = running;
    reader->running_page = running_page;
    reader->module = NULL;
    reader->stretch = (struct eh_stretch){running_page, running_page ? SMALLEST_PAGE : 0, false};
    reader->start = reader->size = 0;
}

static void locate(struct code_reader *reader, uintptr_t pc)
{
    bool is_running = reader->running && module_holds(reader->running, pc);

    reader->module = is_running ? reader->running : walk_held_module_at(reader->walk, pc);
    reader->stretch = (struct eh_stretch){page_of(pc), SMALLEST_PAGE, false};
    if (reader->module) {
        const struct elf_image *image = &reader->module->image;

        reader->stretch = eh_stretch_at(&image->tables, pc, image->code_start, image->code_end);
    }
    reader->walk->effort += EFFORT_OF_LOOKUP;
}

static bool can_read_in_place(struct code_reader *reader, uintptr_t pc)
{
    struct walk *walk = reader->walk;

    if (page_of(pc) != reader->running_page || walk->reader.source)
        return false;
    /* Code can be mapped for execution only. */
    if (walk->readable_code_page != page_of(pc)) {
        walk->effort += EFFORT_OF_PROBE;
        walk->readable_code_page = memory_is_readable(pc) ? page_of(pc) : 0;
    }
    return walk->readable_code_page == page_of(pc);
}

static void hold(struct code_reader *reader, const void *bytes, uintptr_t start, uintptr_t end)
{
    reader->bytes = bytes;
    reader->start = start;
    reader->size = end - start;
}

/* Only the last bytes before a hole are copied from a module. Other generated code than the running
 * page may be unmapped at any moment, so the kernel copies it. */
static void fetch(struct code_reader *reader, uintptr_t pc)
{
    const struct elf_image *image = reader->module ? &reader->module->image : NULL;
    uintptr_t page_end = page_of(pc) + SMALLEST_PAGE, size = CODE_COPY_SIZE;
    struct memory_reader *memory = &reader->walk->reader;

    if (image && pc + ARCH_DECODE_SIZE <= image->readable_end) {
        hold(reader, (const void *)(image->code_start - image->tables.shift), image->code_start,
             image->readable_end - ARCH_DECODE_SIZE + 1);
        return;
    }
    if (!image && pc + ARCH_DECODE_SIZE <= page_end && can_read_in_place(reader, pc)) {
        hold(reader, (const void *)page_of(pc), page_of(pc), page_end - ARCH_DECODE_SIZE + 1);
        return;
    }

    reader->walk->effort += EFFORT_OF_COPY;
    __builtin_memset(reader->copy, 0, sizeof reader->copy);
    if (image && pc < image->readable_end)
        size = image->readable_end - pc;
    if (module_read_code(reader->module, memory, pc, reader->copy, size))
        hold(reader, reader->copy, pc,
             pc + (size < CODE_COPY_SIZE ? size : CODE_COPY_SIZE - ARCH_DECODE_SIZE));
    else if (page_end - pc < size && read_bytes(memory, reader->copy, pc, page_end - pc))
        hold(reader, reader->copy, pc, page_end);
    else
        reader->size = 0;
}

void code_read(struct code_reader *reader, uintptr_t pc, struct instruction *instruction)
{
    reader->walk->effort++;
    if (pc - reader->stretch.start >= reader->stretch.size)
        locate(reader, pc);
    if (!may_be_code(pc))
        reader->size = 0;
    else if (pc - reader->start >= reader->size)
        fetch(reader, pc);
    if (reader->size) {
        arch_decode(reader->bytes + (pc - reader->start), pc, instruction);
    } else {
        instruction_begin(instruction);
        instruction->size = 0;
        instruction->flow = FLOW_STOP;
    }
}
