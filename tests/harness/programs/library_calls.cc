/* Spends its time in malloc, strcmp and dynamic_cast, each from one known caller. */
#include "harness/host.h"

#include <string>
#include <vector>

struct Shape {
    virtual ~Shape() = default;
};
struct Polygon : virtual Shape {
};
struct Square : Polygon {
};

extern "C" NOINLINE void allocate_blocks()
{
    std::vector<void *> blocks(4000);

    FOR_CPU_MS (200) {
        for (size_t i = 0; i < blocks.size(); i++)
            blocks[i] = malloc(200 + i * 37 % 3000);
        for (void *block : blocks)
            free(block);
    }
}

extern "C" NOINLINE void compare_names(const char *left, const char *right)
{
    FOR_CPU_MS (200) {
        for (int i = 0; i < 1000; i++)
            expect(strcmp(left + i, right + i) == 0, "equal names differ");
    }
}

extern "C" NOINLINE void cast_shapes(Shape *given)
{
    Shape *volatile shape = given;

    FOR_CPU_MS (200) {
        for (int i = 0; i < 10000; i++)
            REQUIRE(dynamic_cast<Polygon *>(shape) != nullptr);
    }
}

int main()
{
    std::string left(8000, 'x'), right(8000, 'x');
    Square square;

    allocate_blocks();
    compare_names(left.c_str(), right.c_str());
    cast_shapes(&square);
    return verdict();
}
