/* The linker sends the writer's system calls here. */
#include "base/sys.h"
#include "format/live_header.h"
#include "format/live_pprof.h"
#include "harness/unit.h"
#include "store/stacks.h"

#include <errno.h>
#include <string.h>

enum { CAPACITY = 4 << 20, STACKS = 12000, NEVER = -1 };

static struct store store;
static long allocations, failing = NEVER, mapped;
static bool keeps_failing;

__typeof__(arch_syscall) __real_arch_syscall, __wrap_arch_syscall;

static bool fails(void)
{
    long number = allocations++;

    return number == failing || (keeps_failing && failing != NEVER && number > failing);
}

static bool is_mmap(long number)
{
#ifdef SYS_mmap2
    return number == SYS_mmap2;
#else
    return number == SYS_mmap;
#endif
}

long __wrap_arch_syscall(long number, long a, long b, long c, long d, long e, long f)
{
    if ((is_mmap(number) || number == SYS_mremap) && fails())
        return -ENOMEM;
    mapped += is_mmap(number) - (number == SYS_munmap);
    return __real_arch_syscall(number, a, b, c, d, e, f);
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
    live_header_begin(&image.header);
    live_header_measure_time(&image.header);
    store_init(&store, &image.header, CAPACITY);
    add_module();
    for (uint32_t i = 1; i <= STACKS; i++) {
        const live_frame frames[] = {i | UINT64_C(1) << LIVE_MODULE_SHIFT,
                                     LIVE_PSEUDO | LIVE_BAD_STACK};
        _Alignas(8) struct {
            uint32_t tid;
            char text[20];
        } context = {i, "worker\0key\0value"};
        struct stack_key key;

        stack_key_init(&key, frames, 2, intern(LIVE_CONTEXT, 17, &context, sizeof context),
                       LIVE_MODE_USER);

        uint32_t tally = stack_add(&store, &key);
        store_add(&store, tally, LIVE_VALUE_SAMPLES, 1);
        store_add(&store, tally, LIVE_VALUE_NANOSECONDS, i);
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
