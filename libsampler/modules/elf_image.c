#include "modules/elf_image.h"

#include "base/memory.h"

struct layout {
    const ElfW(Phdr) * segments;
    size_t count;
    uintptr_t bias;
};

bool elf_find_segments(uintptr_t header, const ElfW(Phdr) * *segments, size_t *count)
{
    ElfW(Ehdr) copy;

    if (header % SMALLEST_PAGE != 0 || !memory_copy(&copy, header, sizeof copy) ||
        copy.e_ident[EI_MAG0] != ELFMAG0 || copy.e_ident[EI_MAG1] != ELFMAG1 ||
        copy.e_phentsize != sizeof **segments || copy.e_phoff % sizeof(uintptr_t) != 0)
        return false;
    *segments = (const ElfW(Phdr) *)(header + copy.e_phoff);
    *count = copy.e_phnum;
    if (copy.e_phoff + *count * sizeof **segments <= SMALLEST_PAGE)
        return true;

    /* patchelf moves them to a later segment, whose address equals its offset. */
    for (size_t i = 0; i < *count; i++) {
        ElfW(Phdr) segment;

        if (!memory_copy(&segment, (uintptr_t) & (*segments)[i], sizeof segment))
            return false;
    }
    return true;
}

/* From `address` to the end of the readable segment that holds it. */
static struct cursor readable_from(const struct layout *layout, uintptr_t address)
{
    for (size_t i = 0; i < layout->count; i++) {
        const ElfW(Phdr) *segment = &layout->segments[i];
        uintptr_t start = layout->bias + segment->p_vaddr;

        if (segment->p_type == PT_LOAD && (segment->p_flags & PF_R) &&
            address - start < segment->p_filesz)
            return (struct cursor){(const uint8_t *)address,
                                   (const uint8_t *)(start + segment->p_filesz), false};
    }
    return (struct cursor){(const uint8_t *)address, (const uint8_t *)address, true};
}

static struct cursor content_of(const struct layout *layout, const ElfW(Phdr) * segment)
{
    struct cursor rest = readable_from(layout, layout->bias + segment->p_vaddr);

    return cursor_take(&rest, segment->p_filesz);
}

static void find_build_id(struct cursor notes, size_t alignment, struct elf_image *image)
{
    const uint32_t gnu = 'G' | 'N' << 8 | 'U' << 16;

    while (cursor_left(&notes)) {
        uint64_t name_size = cursor_fixed(&notes, 4), size = cursor_fixed(&notes, 4);
        uint64_t type = cursor_fixed(&notes, 4);
        struct cursor name = cursor_take(&notes, name_size);

        cursor_take(&notes, -(uintptr_t)notes.at % alignment);
        struct cursor content = cursor_take(&notes, size);
        if (!notes.failed && type == NT_GNU_BUILD_ID && cursor_fixed(&name, 4) == gnu &&
            size <= LIVE_MAX_BUILD_ID) {
            image->build_id = content.at;
            image->build_id_size = (size_t)size;
        }
        cursor_take(&notes, -(uintptr_t)notes.at % alignment);
    }
}

static void add_code(const struct layout *layout, const ElfW(Phdr) * segment,
                     struct elf_image *image)
{
    uintptr_t start = layout->bias + segment->p_vaddr;

    if (!image->code_end) {
        image->code_start = start;
        image->file_offset = segment->p_offset;
        image->readable_end = (uintptr_t)readable_from(layout, start).end;
    }
    image->code_end = start + segment->p_memsz;
}

static void add_data(const struct layout *layout, const ElfW(Phdr) * segment,
                     struct elf_image *image)
{
    uintptr_t start = layout->bias + segment->p_vaddr;

    image->data_start = image->data_end ? image->data_start : start;
    image->data_end = start + segment->p_memsz;
}

static void add_fingerprint_part(const struct layout *layout, const ElfW(Phdr) * segment,
                                 struct fingerprint_parts *parts)
{
    if (segment->p_type == PT_GNU_EH_FRAME) {
        struct cursor index = content_of(layout, segment);

        parts->index = index.at;
        parts->index_size = index.failed ? 0 : cursor_left(&index);
    } else if (segment->p_type == PT_LOAD && segment->p_offset == 0 &&
               (segment->p_flags & (PF_R | PF_W)) == PF_R) {
        const uint8_t *file = (const uint8_t *)(layout->bias + segment->p_vaddr);
        size_t end =
            segment->p_filesz < FINGERPRINT_FIRST_PAGE ? segment->p_filesz : FINGERPRINT_FIRST_PAGE;
        /* Headers that patchelf has moved elsewhere lie beyond the end. */
        size_t start = (uintptr_t)(layout->segments + layout->count) - (uintptr_t)file;

        if (start < end) {
            parts->head = file + start;
            parts->head_size = end - start;
        }
    }
}

bool elf_describe(const ElfW(Phdr) * segments, size_t count, uintptr_t bias,
                  struct elf_image *image)
{
    const struct layout layout = {segments, count, bias};

    *image = (struct elf_image){.bias = bias};
    for (const ElfW(Phdr) *segment = segments; segment < segments + count; segment++) {
        struct eh_tables *tables = &image->tables;

        add_fingerprint_part(&layout, segment, &image->fingerprint_parts);
        if (segment->p_type == PT_LOAD && (segment->p_flags & PF_X))
            add_code(&layout, segment, image);
        else if (segment->p_type == PT_LOAD && (segment->p_flags & PF_W))
            add_data(&layout, segment, image);
        else if (segment->p_type == PT_NOTE)
            find_build_id(content_of(&layout, segment), segment->p_align == 8 ? 8 : 4, image);
        else if (segment->p_type == PT_GNU_EH_FRAME &&
                 eh_read_header(tables, content_of(&layout, segment)))
            tables->frames_end = readable_from(&layout, (uintptr_t)tables->frames).end;
    }
    image->fingerprint_parts.code_size = image->code_end - image->code_start;
    return image->code_end > image->code_start;
}

void elf_image_shift(struct elf_image *image, uintptr_t shift)
{
    image->code_start += shift;
    image->code_end += shift;
    image->readable_end += shift;
    image->data_start += shift;
    image->data_end += shift;
    image->bias += shift;
    image->tables.shift = shift;
}
