#include "cli/record_arguments.h"

#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "util/error.h"

enum {
    DEFAULT_FREQUENCY = 1000,
    MAX_FREQUENCY = 10000,
    MAX_REPEAT = 1000,
    MAX_DURATION = 366 * 24 * 3600
};

static const char help[] =
    "Usage: symprof record [options] -- command...\n\n"
    "Profiles a command and all its descendants into one file, names included, and exits\n"
    "with the command's status. Under mpirun or srun, each rank writes FILE.rank-N, and\n"
    "symprof FILE reads them all.\n\n"
    "  -o, --output=FILE   where to write the profile (out.prof)\n"
    "  --frequency=N       samples a second, up to 10000 (1000; with --wall, 100)\n"
    "  --wall              profile elapsed time, waiting included, and not CPU time\n"
    "  --duration=S        end the command and its descendants after S seconds\n"
    "  --repeat=N          run it N times, so that a comparison can allow for noise\n"
    "  --library=FILE      the libsampler.so to preload, such as a 32-bit one\n"
    "  --help              show this text";

static long parse_count(const char *flag, const char *text, long most)
{
    char *end;
    long count = strtol(text, &end, 10);

    if (*end || count < 1 || count > most)
        die_usage("--%s needs a whole number from 1 to %ld, not '%s'", flag, most, text);
    return count;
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
        {"output", required_argument, NULL, 'o'}, {"frequency", required_argument, NULL, 'f'},
        {"wall", no_argument, NULL, 'w'},         {"duration", required_argument, NULL, 'd'},
        {"repeat", required_argument, NULL, 'r'}, {"library", required_argument, NULL, 'l'},
        {"help", no_argument, NULL, 'h'},         {0},
    };
    struct request request = {.output = "out.prof", .repeat = 1};

    for (int option; (option = getopt_long_only(argc, argv, "+:o:h", known, NULL)) != -1;) {
        switch (option) {
        case 'o':
            request.output = optarg;
            break;
        case 'f':
            request.frequency = parse_count("frequency", optarg, MAX_FREQUENCY);
            break;
        case 'w':
            request.wall = true;
            break;
        case 'd':
            request.duration = parse_duration(optarg);
            break;
        case 'r':
            request.repeat = parse_count("repeat", optarg, MAX_REPEAT);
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
