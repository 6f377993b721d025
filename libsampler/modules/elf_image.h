/* Reads what the profiler needs from the program headers of a loaded object. */
#ifndef SAMPLER_MODULES_ELF_IMAGE_H
#define SAMPLER_MODULES_ELF_IMAGE_H

#include "dwarf/eh_frame.h"
#include "format/fingerprint.h"
#include "format/live.h"

#include <link.h>

struct elf_image {
    uintptr_t code_start; /* from the first executable segment to the end of the last */
    uintptr_t code_end;
    struct eh_tables tables;
    uintptr_t readable_end; /* of the code that follows code_start without a hole */
    uintptr_t file_offset;  /* of code_start */
    uintptr_t data_start;   /* from the first writable segment to the end of the last */
    uintptr_t data_end;
    uintptr_t bias; /* added to the addresses in the file */
    const uint8_t *build_id;
    size_t build_id_size;
    struct fingerprint_parts fingerprint_parts;
};

/* Finds the program headers from the address of an ELF header. */
bool elf_find_segments(uintptr_t header, const ElfW(Phdr) * *segments, size_t *count);

/* Fails if the object has no code. */
bool elf_describe(const ElfW(Phdr) * segments, size_t count, uintptr_t bias,
                  struct elf_image *image);

/* For an image of another process's module, which is mapped here `shift` bytes below its place
 * there. */
void elf_image_shift(struct elf_image *image, uintptr_t shift);

#endif
