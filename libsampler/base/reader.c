#include "base/reader.h"

static bool may_hold_word(uintptr_t address)
{
    return address % sizeof(uintptr_t) == 0 && address >= SMALLEST_PAGE;
}

static bool read_other_thread(struct memory_source *source, void *copy, uintptr_t address,
                              size_t size)
{
    struct other_thread_memory *memory = (struct other_thread_memory *)source;

    if (size != sizeof(uintptr_t) || !may_hold_word(address))
        return memory_copy_from_other_thread(copy, address, size);
    if (memory->page != page_of(address)) {
        memory->page = 0;
        if (!memory_copy_from_other_thread(memory->words, page_of(address), sizeof memory->words))
            return false;
        memory->page = page_of(address);
    }
    __builtin_memcpy(copy, &memory->words[address % SMALLEST_PAGE / sizeof(uintptr_t)],
                     sizeof(uintptr_t));
    return true;
}

struct memory_source *other_thread_memory_reset(struct other_thread_memory *memory)
{
    memory->source.read = read_other_thread;
    memory->page = 0;
    return &memory->source;
}

bool read_bytes(struct memory_reader *reader, void *copy, uintptr_t address, size_t size)
{
    uintptr_t offset = address - reader->window_start;

    if (!reader->source)
        return memory_copy(copy, address, size);
    if (offset >= reader->window_size || size > reader->window_size - offset)
        return reader->source->read(reader->source, copy, address, size);
    __builtin_memcpy(copy, (const void *)(address + reader->window_shift), size);
    return true;
}

bool read_word_outside_window(struct memory_reader *reader, uintptr_t address, uintptr_t *value)
{
    if (!may_hold_word(address))
        return false;
    if (reader->source)
        return read_bytes(reader, value, address, sizeof *value);
    if (page_of(address) != reader->probed_page) {
        if (!memory_is_readable(address))
            return false;
        reader->probed_page = page_of(address);
    }
    *value = *(const uintptr_t *)address;
    return true;
}

bool read_guessed_word(struct memory_reader *reader, uintptr_t live_address, uintptr_t address,
                       uintptr_t *value)
{
    /* A stack that the thread runs on stays mapped, so a probe is enough; but a host can put guard
     * pages inside it, so a probe is needed. */
    if (reader_window_holds(reader, address) || page_of(address) == page_of(live_address))
        return read_word_outside_window(reader, address, value);
    return may_hold_word(address) && read_bytes(reader, value, address, sizeof *value);
}
