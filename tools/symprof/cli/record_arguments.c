#include "cli/record_arguments.h"

#include <getopt.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "outside/options.h"
#include "profile/timeline.h"
#include "util/alloc.h"
#include "util/error.h"

enum {
    DEFAULT_FREQUENCY = 1000,
    MAX_FREQUENCY = 10000,
    MAX_REPEAT = 1000,
    MAX_HEAP_INTERVAL = 1 << 26, /* the widest that the library takes */
    SMALLEST_STACK_COPY = 1024,
    MAX_DURATION = 366 * 24 * 3600
};

static const char help[] =
    "Usage: symprof record [options] -- command...\n"
    "       symprof record [options] -p PID\n\n"
    "Profiles a command and all its descendants into one file, names included, and exits\n"
    "with the command's status. Under mpirun or srun, each rank writes FILE.rank-N, and\n"
    "symprof FILE reads them all. With -p, profiles a running process and its descendants\n"
    "until Ctrl-C, and leaves them running.\n\n"
    "  -p, --pid=PID       the process to attach to\n"
    "  -o, --output=FILE   where to write the profile (out.prof)\n"
    "  --frequency=N       samples a second, up to 10000 (1000; with --wall, 100)\n"
    "  --wall              profile elapsed time, waiting included, and not CPU time\n"
    "  --kernel            show the kernel's functions too; this needs privilege\n"
    "  --event=NAME        sample page-faults, major-faults, context-switches, cycles,\n"
    "                      instructions, cache-misses or branch-misses, and not time\n"
    "  --heap              profile the heap too: what allocates, what holds memory, what leaks\n"
    "  --heap-sample=SIZE  the same, with a sample every SIZE bytes, such as 64k; 1 takes all\n"
    "  --heap-mmap         the same, and count anonymous mappings too\n"
    "  --no-timeline       keep only sums, and not when each sample was taken\n"
    "  --timeline-events=N keep the newest N events of each process (1048576)\n"
    "  --delay=S           begin to record after S seconds\n"
    "  --duration=S        record for S seconds, and then end a command and its descendants\n"
    "  --repeat=N          run it N times, so that a comparison can allow for noise\n"
    "  --library=FILE      the libsampler.so or libsampler_heap.so to preload\n"
    "  --stack-copy=SIZE   how much of the stack a sample from outside copies, up to 64k\n"
    "  --help              show this text";

static long parse_count(const char *flag, const char *text, long most)
{
    char *end;
    long count = strtol(text, &end, 10);

    if (*end || count < 1 || count > most)
        die_usage("--%s needs a whole number from 1 to %ld, not '%s'", flag, most, text);
    return count;
}

static double parse_seconds(const char *flag, const char *text)
{
    char *end;
    double seconds = strtod(text, &end);

    if ((*end && strcmp(end, "s") != 0) || !(seconds > 0 && seconds <= MAX_DURATION))
        die_usage("--%s needs a number of seconds, above 0 and up to a year, not '%s'", flag, text);
    return seconds;
}

/* 0 unless it is a size from 1 to `most`. */
static long parse_size(const char *text, long most)
{
    static const char *const suffixes[][3] = {
        {"", "B", ""}, {"k", "kB", "KiB"}, {"M", "MB", "MiB"}};
    char *end;
    long count = strtol(text, &end, 10);

    for (size_t power = 0; power < COUNT_OF(suffixes); power++)
        for (size_t i = 0; i < COUNT_OF(suffixes[power]); i++)
            if (strcasecmp(end, suffixes[power][i]) == 0 && count >= 1 &&
                count <= most >> (10 * power))
                return count << (10 * power);
    return 0;
}

static void check_combination(const struct request *request, bool has_command)
{
    const char *outside = request->pid      ? "-p"
                          : request->event  ? "--event"
                          : request->kernel ? "--kernel"
                                            : NULL;

    if (request->pid && has_command)
        die_usage("give either -p PID or a command, not both");
    if (!request->pid && !has_command)
        die_usage("no command given. Usage: symprof record [options] -- command..., or -p PID");
    if (request->pid && (request->repeat > 1 || request->library))
        die_usage("--%s is for a command, not for -p", request->library ? "library" : "repeat");
    if (request->heap && outside)
        die_usage("--heap does not go with %s: it needs the library in the program", outside);
    if (request->heap && request->delay > 0)
        die_usage("--heap does not go with --delay: the peak and the leaks need the whole run");
    if (request->event && request->wall)
        die_usage("--event does not go with --wall: one profile measures one thing");
}

struct request parse_record_arguments(int argc, char **argv)
{
    static const struct option known[] = {
        {"output", required_argument, NULL, 'o'},
        {"frequency", required_argument, NULL, 'f'},
        {"wall", no_argument, NULL, 'w'},
        {"duration", required_argument, NULL, 'd'},
        {"repeat", required_argument, NULL, 'r'},
        {"library", required_argument, NULL, 'l'},
        {"heap", no_argument, NULL, 'H'},
        {"heap-sample", required_argument, NULL, 'S'},
        {"heap-mmap", no_argument, NULL, 'M'},
        {"no-timeline", no_argument, NULL, 'T'},
        {"timeline-events", required_argument, NULL, 'E'},
        {"pid", required_argument, NULL, 'p'},
        {"delay", required_argument, NULL, 'D'},
        {"kernel", no_argument, NULL, 'k'},
        {"event", required_argument, NULL, 'e'},
        {"stack-copy", required_argument, NULL, 'C'},
        {"help", no_argument, NULL, 'h'},
        {0},
    };
    struct request request = {.output = "out.prof", .repeat = 1};

    for (int option; (option = getopt_long_only(argc, argv, "+:o:p:h", known, NULL)) != -1;) {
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
        case 'H':
            request.heap = true;
            break;
        case 'S':
            if (!(request.heap_interval = parse_size(optarg, MAX_HEAP_INTERVAL)))
                die_usage("--heap-sample needs a number of bytes from 1 to 64M, such as 4096 or "
                          "64k, not '%s'",
                          optarg);
            break;
        case 'M':
            request.heap_mappings = true;
            break;
        case 'T':
            request.no_timeline = true;
            break;
        case 'E':
            request.timeline_events = parse_count("timeline-events", optarg, MAX_EVENTS);
            break;
        case 'd':
            request.duration = parse_seconds("duration", optarg);
            break;
        case 'D':
            request.delay = strcmp(optarg, "0") == 0 ? 0 : parse_seconds("delay", optarg);
            break;
        case 'p':
            if (request.pid)
                die_usage("--pid takes one process; its descendants are recorded with it");
            request.pid = (pid_t)parse_count("pid", optarg, INT_MAX);
            break;
        case 'k':
            request.kernel = true;
            break;
        case 'e':
            if (!(request.event = find_counted_event(optarg)))
                die_usage("--event needs one of %s, not '%s'", counted_event_names(), optarg);
            break;
        case 'C':
            request.stack_copy = parse_size(optarg, LARGEST_STACK_COPY);
            if (request.stack_copy < SMALLEST_STACK_COPY)
                die_usage("--stack-copy needs a number of bytes from 1k to 64k, not '%s'", optarg);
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
    if (!*request.output || strcmp(request.output, "-") == 0)
        die_usage("--output needs a file's name: standard output belongs to the command");
    if (!request.frequency && !request.wall)
        request.frequency = DEFAULT_FREQUENCY;
    request.heap |= request.heap_interval || request.heap_mappings;
    check_combination(&request, optind < argc);
    request.command = argv + optind;
    return request;
}
