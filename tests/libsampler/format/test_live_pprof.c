/* The linker sends the writer's calls of mmap, mremap and munmap here. */
#include "format/live_pprof.h"
#include "harness/unit.h"
#include "sigsafe/store.h"

#include <string.h>
#include <sys/mman.h>

enum { CAPACITY = 4 << 20, STACKS = 12000, NEVER = -1 };

static struct store store;
static long allocations, failing = NEVER, mapped;
static bool keeps_failing;

/* With large files, the C library's header renames mmap. */
#if defined(_FILE_OFFSET_BITS) && defined(__GLIBC__)
#define __real_mmap __real_mmap64
#define __wrap_mmap __wrap_mmap64
#endif

__typeof__(mmap) __real_mmap, __wrap_mmap;
__typeof__(munmap) __real_munmap, __wrap_munmap;
void *__real_mremap(void *old, size_t old_size, size_t size, int flags);
__typeof__(__real_mremap) __wrap_mremap;

static bool fails(void)
{
    long number = allocations++;

    return number == failing || (keeps_failing && failing != NEVER && number > failing);
}

void *__wrap_mremap(void *old, size_t old_size, size_t size, int flags)
{
    return fails() ? MAP_FAILED : __real_mremap(old, old_size, size, flags);
}

int __wrap_munmap(void *address, size_t size)
{
    mapped--;
    return __real_munmap(address, size);
}

void *__wrap_mmap(void *address, size_t size, int protection, int flags, int fd, off_t offset)
{
    if (fails())
        return MAP_FAILED;
    mapped++;
    return __real_mmap(address, size, protection, flags, fd, offset);
}

static uint32_t intern(enum live_record_kind kind, size_t length, const void *bytes, size_t size)
{
    struct store_key key = store_key_of(kind, length, bytes, size);

    return store_intern(&store, &key);
}

static void add_module(void)
{
    static const char path[] = "/bin/app";
    struct live_module *module = (void *)store_allocate(&store, sizeof *module + sizeof path);

    module->id = 1;
    module->limit = 1 << 30;
    module->record.length = sizeof path;
    memcpy(module->path, path, sizeof path);
    store_publish(&module->record, LIVE_MODULE);
}

/* Enough of everything that each of the writer's tables must grow. */
static int fill_store(void **state)
{
    static _Alignas(65536) union {
        struct live_header header;
        char bytes[CAPACITY];
    } image;

    (void)state;
    image.header = (struct live_header){.version = LIVE_VERSION, .used = sizeof image.header};
    memcpy(image.header.magic, LIVE_MAGIC, sizeof image.header.magic);
    store_init(&store, &image.header, CAPACITY);
    add_module();
    for (uint32_t i = 1; i <= STACKS; i++) {
        const live_frame frames[] = {i | UINT64_C(1) << LIVE_MODULE_SHIFT,
                                     LIVE_PSEUDO | LIVE_BAD_STACK};
        _Alignas(8) struct {
            uint32_t tid;
            char text[20];
        } context = {i, "worker\0key\0value"};
        uint32_t stack = intern(LIVE_STACK, 2, frames, sizeof frames);

        tally_add(store_tally(&store, stack, intern(LIVE_CONTEXT, 17, &context, sizeof context),
                              LIVE_MODE_USER),
                  1, i);
    }
    return 0;
}

static const char *convert(struct byte_buffer *out)
{
    allocations = 0;
    return live_to_pprof(store.header, CAPACITY, out);
}

static void fail_each_allocation(void)
{
    struct byte_buffer out = {0};

    failing = NEVER;
    assert_null(convert(&out));
    byte_buffer_release(&out);

    long needed = allocations;
    assert_true(needed >= 15);
    for (failing = 0; failing < needed; failing++) {
        const char *problem = convert(&out);

        assert_non_null(problem);
        assert_string_equal(problem, "out of memory");
        byte_buffer_release(&out);
        assert_int_equal(mapped, 0);
    }
    failing = NEVER;
}

TEST(any_one_failed_allocation_is_reported_and_leaks_nothing)
{
    keeps_failing = false;
    fail_each_allocation();
}

TEST(memory_may_run_out_for_good_at_any_point)
{
    keeps_failing = true;
    fail_each_allocation();
}

TEST(a_record_whose_writer_was_killed_changes_nothing)
{
    struct byte_buffer before = {0}, after = {0};

    assert_null(convert(&before));
    assert_non_null(store_allocate(&store, 200));
    assert_null(convert(&after));
    assert_int_equal(after.size, before.size);
    assert_memory_equal(after.data, before.data, before.size);
    byte_buffer_release(&before);
    byte_buffer_release(&after);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_one_failed_allocation_is_reported_and_leaks_nothing),
        cmocka_unit_test(memory_may_run_out_for_good_at_any_point),
        cmocka_unit_test(a_record_whose_writer_was_killed_changes_nothing),
    };

    return cmocka_run_group_tests(tests, fill_store, NULL);
}
