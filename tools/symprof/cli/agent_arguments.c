#include "cli/agent_arguments.h"

#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "util/error.h"
#include "util/units.h"

enum { DAY = 24 * 3600 };

static const char help[] =
    "Usage: symprof agent [options] PROFILE...\n\n"
    "Follows the CPU, wall-clock and heap profiles of running programs, with their\n"
    "descendants and across restarts. A PROFILE is the value of CPUPROFILE, WALLPROFILE\n"
    "or HEAPPROFILE. In each round the agent takes what is new, and names it.\n\n"
    "  --every=TIME         the length of a round (10s)\n"
    "  --live-dir=DIR       the programs' CPUPROFILE_LIVE_DIR, as the agent sees it\n"
    "  --state=DIR          where to remember what was taken, across restarts\n"
    "  --tidy[=false]       remove files once they are read (on if rounds are kept or pushed)\n"
    "  --symbol-path=DIRS   folders to search for binaries and debug files\n"
    "  --help               show this text\n"
    "\nKeeping:\n"
    "  --keep=DIR           write each round to DIR, which symprof DIR reads\n"
    "  --keep-for=TIME      remove rounds that are older, such as 36h (7d)\n"
    "  --keep-size=SIZE     remove the oldest rounds beyond this size (1GB)\n";

static double parse_time(const char *flag, const char *text, double least, double most)
{
    char *end;
    double seconds = strtod(text, &end);

    if (strcmp(end, "d") == 0)
        seconds *= DAY;
    else if (strcmp(end, "m") == 0)
        seconds *= 60;
    else if (*end)
        seconds *= unit_is_time(end) ? unit_scale(end) / 1e9 : 0;
    if (!(seconds >= least && seconds <= most))
        die_usage("--%s needs a time from %g to %.0f seconds, such as 30s, 5m, 36h or 7d, not '%s'",
                  flag, least, most, text);
    return seconds;
}

static int64_t parse_size(const char *flag, const char *text)
{
    char *end;
    double bytes = strtod(text, &end);
    char with_b[] = {*end, 'B', '\0'};
    const char *unit = strlen(end) == 1 && *end != 'B' ? with_b : end;

    if (*unit)
        bytes *= unit_is_time(unit) ? 0 : unit_scale(unit);
    if (!(bytes >= 1024 && bytes <= 0x1p60))
        die_usage("--%s needs a size of at least 1kB, such as 500MB or 2GB, not '%s'", flag, text);
    return (int64_t)bytes;
}

static bool parse_switch(const char *flag, const char *text)
{
    if (text && strcmp(text, "true") != 0 && strcmp(text, "false") != 0)
        die_usage("--%s takes true, false or no value, not '%s'", flag, text);
    return !text || strcmp(text, "true") == 0;
}

/* Whether the rounds go somewhere that outlasts the agent. */
static bool stores_rounds(const struct agent_options *options)
{
    return options->keep_folder;
}

static void check_combination(const struct agent_options *options)
{
    if (!options->profiles.count)
        die_usage("no profile given. Usage: symprof agent [options] PROFILE...");
    if (!stores_rounds(options))
        die_usage("nothing to do: give --keep=DIR");
}

void parse_agent_arguments(int argc, char **argv, struct agent_options *options)
{
    static const struct option known[] = {
        {"every", required_argument, NULL, 'e'},
        {"live-dir", required_argument, NULL, 'L'},
        {"state", required_argument, NULL, 'S'},
        {"tidy", optional_argument, NULL, 'T'},
        {"symbol-path", required_argument, NULL, 'Y'},
        {"keep", required_argument, NULL, 'k'},
        {"keep-for", required_argument, NULL, 'F'},
        {"keep-size", required_argument, NULL, 'Z'},
        {"help", no_argument, NULL, 'h'},
        {0},
    };
    bool has_tidy = false;

    *options = (struct agent_options){.every = 10, .keep_seconds = 7 * DAY, .keep_bytes = 1 << 30};
    for (int option; (option = getopt_long_only(argc, argv, "-:h", known, NULL)) != -1;) {
        switch (option) {
        case 1:
            ARRAY_PUSH(options->profiles, optarg);
            break;
        case 'e':
            options->every = parse_time("every", optarg, 0.05, 3600);
            break;
        case 'L':
            options->live_folder = optarg;
            break;
        case 'S':
            options->state_folder = optarg;
            break;
        case 'T':
            options->tidies = parse_switch("tidy", optarg);
            has_tidy = true;
            break;
        case 'Y':
            options->symbols.symbol_path = optarg;
            break;
        case 'k':
            options->keep_folder = optarg;
            break;
        case 'F':
            options->keep_seconds = parse_time("keep-for", optarg, 1, 3660.0 * DAY);
            break;
        case 'Z':
            options->keep_bytes = parse_size("keep-size", optarg);
            break;
        case 'h':
            fputs(help, stdout);
            exit(STATUS_OK);
        case ':':
            die_usage("%s needs a value", argv[optind - 1]);
        default:
            die_usage("unknown option %s; see symprof agent --help", argv[optind - 1]);
        }
    }
    while (optind < argc)
        ARRAY_PUSH(options->profiles, argv[optind++]);
    check_combination(options);
    options->is_durable = stores_rounds(options);
    if (!has_tidy)
        options->tidies = options->is_durable;
}
