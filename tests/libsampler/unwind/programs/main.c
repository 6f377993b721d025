/* Usage: walkers stepped|timed WORKLOAD PLACE PLUGIN
 * Prints how often each verdict on the walkers was reached. */
#include "methods.h"
#include "stacks.h"

#include <assert.h>
#include <string.h>

int main(int argc, char **argv)
{
    assert(argc == 5);

    bool has_libunwind = stacks_init();
    workload *work = workload_named(argv[2], argv[4]);

    if (strcmp(argv[1], "stepped") == 0)
        step_through(work, argv[3], has_libunwind);
    else
        interrupt_by_timer(work, argv[3], has_libunwind);
    print_counts();
    return 0;
}
