#include "cli/arguments.h"

int main(int argc, char **argv)
{
    static struct options options;

    die("--%s is not available yet", parse_arguments(argc, argv, &options)->name);
}
