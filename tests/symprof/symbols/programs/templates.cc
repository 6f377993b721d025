// Functions whose names are easily confused.
#include <array>
#include <string>
#include <vector>

#define APART __attribute__((noinline, used))

volatile int sink;

template <typename Number> APART void sort(Number *numbers)
{
    sink = static_cast<int>(*numbers);
}
template void sort(int *);
template void sort(double *);

template <typename Container> APART void walk(const Container &container)
{
    sink = static_cast<int>(container.size());
}
template void walk(const std::vector<int> &);
template void walk(const std::vector<long> &);

template <typename Key, typename Value> struct Table {
    APART bool operator<(const Table &) const
    {
        return sink < 1;
    }
    APART void operator>>(int shift)
    {
        sink = shift + 1;
    }
    APART std::string describe() const
    {
        return "table";
    }
};
template struct Table<std::string, std::vector<int>>;

APART void overloaded(int value)
{
    sink = value + 2;
}

APART void overloaded(const char *text)
{
    sink = *text == 0;
}

namespace
{
struct Local {
    template <typename Number> static inline __attribute__((always_inline)) void both()
    {
        sink = 0x3001;
    }
};
} // namespace

void (*volatile out_of_line)() = Local::both<long>;

int main()
{
    Local::both<long>();
    auto store = [](int value) APART { sink = value + 3; };
    store(sink);
}
