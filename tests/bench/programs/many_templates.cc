// A program with megabytes of DWARF, whose time is spread over many inlined functions.
#include <algorithm>
#include <cstdio>
#include <ctime>
#include <map>
#include <regex>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

template <int N> struct Item {
    unsigned key;

    bool operator<(const Item &other) const
    {
        return (key ^ N) < (other.key ^ N);
    }
};

template <int N> __attribute__((noinline)) size_t work(unsigned seed)
{
    static const std::regex pattern("([0-4]+)([5-9]+)");
    std::vector<Item<N>> items;
    std::map<Item<N>, std::string> texts;
    std::unordered_map<std::string, Item<N>> index;

    for (int i = 0; i < 200; i++) {
        seed = seed * 1664525 + 1013904223;
        items.push_back({seed});
    }
    std::stable_sort(items.begin(), items.begin() + 100);
    std::sort(items.begin(), items.end());
    for (const auto &item : items)
        index[texts[item] = std::to_string(item.key)] = item;
    return index.size() + std::regex_search(texts.begin()->second, pattern);
}

template <int... N> size_t work_all(unsigned seed, std::integer_sequence<int, N...>)
{
    return (work<N>(seed) + ...);
}

int main() // NOLINT(bugprone-exception-escape)
{
    size_t sum = 0;

    for (unsigned seed = 0; std::clock() < 10 * CLOCKS_PER_SEC; seed++)
        sum += work_all(seed, std::make_integer_sequence<int, 100>());
    std::printf("%zu\n", sum);
}
