// Each store marks one function. EDITED adds lines, and a lambda and a region to an earlier one.
// INSERTED adds a lambda before the others of its function.
#include <functional>

volatile long sink;

__attribute__((noinline)) static void call(const std::function<void()> &function)
{
    function();
    sink = 0;
}

template <class Function> static inline __attribute__((always_inline)) void apply(Function function)
{
    function();
    sink = 0;
}

#ifdef EDITED
void earlier()
{
    call([] { sink = 1; });
#pragma omp parallel
    sink = 2;
}
#line 100
#endif

static inline __attribute__((always_inline)) void overloaded(int)
{
    call([] { sink = 0x4011; });
}

static inline __attribute__((always_inline)) void overloaded(double)
{
    call([] { sink = 0x4012; });
}

namespace grid
{
void relax(int)
{
    sink = 0x4020;
#pragma omp parallel
    {
        sink = 0x4021;
    }
#pragma omp parallel
    {
        sink = 0x4022;
    }
}
} // namespace grid

void spawn(int count)
{
#ifdef INSERTED
    call([] { sink = 0x4000; });
#endif
    call([] { sink = 0x4001; });
    {
        int inner = count;
        call([inner] {
            sink = 0x4002;
            sink = inner;
        });
    }
    auto apart = [](int value) __attribute__((noinline))
    {
        sink = 0x4003;
        sink = value;
    };
    apart(count);
    apply([] { sink = 0x4004; }), apply([] { sink = 0x4005; });
}

void dispatch()
{
    overloaded(1);
    overloaded(1.0);
}
