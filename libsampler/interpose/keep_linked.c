/* Makes -lsampler survive --as-needed in a program that calls none of our functions.
 *
 * The linker keeps a library that defines a symbol the program uses, and every program's start-up
 * code uses this one. It has our own version in libsampler.map, so on glibc a program that was not
 * linked with us never binds to it. */
#include "base/next.h"

EXPORT int __libc_start_main(void *entry, int argc, char **argv, void *init, void *fini,
                             void *loader_fini, void *stack_end);

DECLARE_NEXT(__libc_start_main);

int __libc_start_main(void *entry, int argc, char **argv, void *init, void *fini, void *loader_fini,
                      void *stack_end)
{
    return NEXT(__libc_start_main)(entry, argc, argv, init, fini, loader_fini, stack_end);
}
