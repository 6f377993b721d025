// Makes the compiler instantiate and inline much of the standard library.
#include <algorithm>
#include <functional>
#include <map>
#include <regex>
#include <string>
#include <unordered_map>
#include <vector>

namespace
{
template <typename Number> Number median(std::vector<Number> numbers)
{
    std::stable_sort(numbers.begin(), numbers.end(), [](Number a, Number b) { return a > b; });
    return numbers[numbers.size() / 2];
}
} // namespace

// NOLINTNEXTLINE(bugprone-exception-escape): it is only compiled.
int main(int argc, char **argv)
{
    std::map<std::string, std::vector<int>> lengths;
    std::unordered_map<std::string, std::function<double(double)>> scales;
    std::vector<double> results = {0};
    const std::regex word("[a-z]+");
    for (int i = 0; i < argc; i++) {
        const std::string text = std::regex_replace(argv[i], word, "word");
        lengths[text].push_back(static_cast<int>(text.size()));
        scales[text] = [i](double value) { return value * i; };
    }
    for (const auto &entry : lengths)
        results.push_back(scales[entry.first](median(entry.second)));
    return median(results) < 0;
}
