/* random_paths STEPS: wanders through a random tree of calls, with frames of several shapes. Each
 * block's size is a checksum of the calls that led to it, so a block under a wrong stack shows. */
#include "harness/host.h"

#include <alloca.h>

enum { SHAPES = 5, CHECKSUM_MODULUS = 1009 };

typedef void shape(unsigned checksum, unsigned depth);

static shape *const shapes[SHAPES];
static void *volatile kept;
static uint64_t state = 1;
static long steps_left;

static unsigned random_below(unsigned limit)
{
    state = state * 6364136223846793005U + 1442695040888963407U;
    return (unsigned)(state >> 33) % limit;
}

/* Now and then it dives deeper than the library remembers. */
#define SHAPE(number, room)                                                                       \
    static NOINLINE void shape_##number(unsigned checksum, unsigned depth)                        \
    {                                                                                             \
        char *volatile local = room;                                                              \
                                                                                                  \
        (void)local;                                                                              \
        checksum = (checksum * 7 + (number) + 1) % CHECKSUM_MODULUS;                              \
        for (int is_first = 1; steps_left > 0; is_first = 0) {                                    \
            unsigned choice = random_below(8);                                                    \
                                                                                                  \
            if ((is_first && depth % 1000 > 0) || (choice < 3 && depth / 1000 < 4))               \
                shapes[random_below(SHAPES)](                                                     \
                    checksum, depth % 1000 && is_first ? depth - 1 : depth / 1000 * 1000 + 1000); \
            else if (choice < 6)                                                                  \
                free(kept = malloc(checksum + 1)), steps_left--;                                  \
            else                                                                                  \
                break;                                                                            \
        }                                                                                         \
        KEEP_FRAME();                                                                             \
    }

SHAPE(0, NULL)
SHAPE(1, NULL)
SHAPE(2, (char[48]){0})
SHAPE(3, alloca(16 + 16 * random_below(8)))
SHAPE(4, alloca(16 + 48 * random_below(4)))

static shape *const shapes[SHAPES] = {shape_0, shape_1, shape_2, shape_3, shape_4};

int main(int argc, char **argv)
{
    for (steps_left = number_argument(argc, argv, 1, 0); steps_left > 0;)
        shapes[random_below(SHAPES)](0, random_below(3000) ? 0 : 200);
    return 0;
}
