#include "cli/record_arguments.h"

#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "util/error.h"

enum { DEFAULT_FREQUENCY = 1000, MAX_FREQUENCY = 10000, MAX_DURATION = 366 * 24 * 3600 };

static const char help[] =
    "Usage: symprof record [options] -- command...\n\n"
    "Profiles a command and all its descendants into one file, names included, and exits\n"
    "with the command's status. Under mpirun or srun, each rank writes FILE.rank-N, and\n"
    "symprof FILE reads them all.\n\n"
    "  -o, --output=FILE   where to write the profile (out.prof)\n"
    "  --frequency=N       samples a second, up to 10000 (1000; with --wall, 100)\n"
    "  --wall              profile elapsed time, waiting included, and not CPU time\n"
    "  --duration=S        end the command and its descendants after S seconds\n"
    "  --library=FILE      the libsampler.so to preload, such as a 32-bit one\n"
    "  --help              show this text";

static long parse_frequency(const char *text)
{
    char *end;
    long frequency = strtol(text, &end, 10);

    if (*end || frequency < 1 || frequency > MAX_FREQUENCY)
        die_usage("--frequency needs a whole number from 1 to %d, not '%s'", MAX_FREQUENCY, text);
    return frequency;
}

static double parse_duration(const char *text)
{
    char *end;
    double seconds = strtod(text, &end);

    if ((*end && strcmp(end, "s") != 0) || !(seconds > 0 && seconds <= MAX_DURATION))
        die_usage("--duration needs a number of seconds, above 0 and up to a year, not '%s'", text);
    return seconds;
}

struct request parse_record_arguments(int argc, char **argv)
{
    static const struct option known[] = {
        {"output", required_argument, NULL, 'o'},
        {"frequency", required_argument, NULL, 'f'},
        {"wall", no_argument, NULL, 'w'},
        {"duration", required_argument, NULL, 'd'},
        {"library", required_argument, NULL, 'l'},
        {"help", no_argument, NULL, 'h'},
        {0},
    };
    struct request request = {.output = "out.prof"};

    for (int option; (option = getopt_long_only(argc, argv, "+:o:h", known, NULL)) != -1;) {
        switch (option) {
        case 'o':
            request.output = optarg;
            break;
        case 'f':
            request.frequency = parse_frequency(optarg);
            break;
        case 'w':
            request.wall = true;
            break;
        case 'd':
            request.duration = parse_duration(optarg);
            break;
        case 'l':
            request.library = optarg;
            break;
        case 'h':
            puts(help);
            exit(STATUS_OK);
        case ':':
            die_usage("%s needs a value", argv[optind - 1]);
        default:
            die_usage("unknown option %s; see symprof record --help", argv[optind - 1]);
        }
    }
    if (optind == argc)
        die_usage("no command given. Usage: symprof record [options] -- command...");
    if (!*request.output || strcmp(request.output, "-") == 0)
        die_usage("--output needs a file's name: standard output belongs to the command");
    if (!request.frequency && !request.wall)
        request.frequency = DEFAULT_FREQUENCY;
    request.command = argv + optind;
    return request;
}
