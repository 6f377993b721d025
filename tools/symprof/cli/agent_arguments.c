#include "cli/agent_arguments.h"

#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "commands/agent/state_folder.h"
#include "util/error.h"
#include "util/moments.h"
#include "util/text.h"
#include "util/units.h"

enum { DAY = 24 * 3600 };

enum listen_flag { LISTEN = 256, LISTEN_HOST, LISTEN_SOURCE };
enum push_flag {
    PUSH = 512,
    PUSH_SERVICE,
    PUSH_LABEL,
    PUSH_BY,
    PUSH_TENANT,
    PUSH_USER,
    PUSH_SECRET, /* only so that it is not taken as short for the next */
    PUSH_SECRET_FILE,
    PUSH_CA,
    PUSH_TIMEOUT,
    PUSH_SPOOL,
};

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
    "  --keep-size=SIZE     remove the oldest rounds beyond this size (1GB)\n"
    "\nServing:\n"
    "  --listen=ADDRESS     serve /debug/pprof and a page, at PORT on loopback or at HOST:PORT\n"
    "  --listen-host=NAME   a host name that requests may use; may be repeated\n"
    "  --listen-source=DIR  let the page show source code from DIR\n"
    "\nPushing:\n"
    "  --push=URL           send each round to the Pyroscope server at URL\n"
    "  --service=NAME       the name under which it lists the profiles\n"
    "  --label=KEY=VALUE    a label for all of them; may be repeated\n"
    "  --push-by=KEY        keep this label of the samples too, such as thread; may be repeated\n"
    "  --push-tenant=ID     the tenant, on a server that has several\n"
    "  --push-user=NAME     send the secret as this user's password, and not as a token\n"
    "  --push-secret-file=FILE  where the secret is, if not in SYMPROF_PUSH_SECRET\n"
    "  --push-ca=FILE       trust these certificates in place of the system's\n"
    "  --push-timeout=TIME  how long to wait for an answer (10s)\n"
    "  --push-spool=SIZE    how much may wait during an outage (32MB)\n";

static double parse_time(const char *flag, const char *text, double least, double most)
{
    struct moment moment;
    double seconds = parse_moment(text, &moment) && moment.kind == MOMENT_AFTER_START
                         ? (double)moment.ns / 1e9
                         : 0;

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

static void set_listen_option(struct listen_options *listen, enum listen_flag flag,
                              const char *value)
{
    if (flag == LISTEN)
        listen->address = value;
    else if (flag == LISTEN_HOST)
        ARRAY_PUSH(listen->hosts, value);
    else
        listen->source_folder = value;
}

static void set_push_option(struct push_options *push, enum push_flag flag, const char *value)
{
    switch (flag) {
    case PUSH:
        push->url = value;
        break;
    case PUSH_SERVICE:
        push->service = value;
        break;
    case PUSH_LABEL:
        ARRAY_PUSH(push->labels, value);
        break;
    case PUSH_BY:
        ARRAY_PUSH(push->split_by, value);
        break;
    case PUSH_TENANT:
        push->tenant = value;
        break;
    case PUSH_USER:
        push->user = value;
        break;
    case PUSH_SECRET:
        die_usage("others can read arguments, so put the secret in --push-secret-file=FILE or in "
                  "SYMPROF_PUSH_SECRET");
    case PUSH_SECRET_FILE:
        push->secret_file = value;
        break;
    case PUSH_CA:
        push->ca_file = value;
        break;
    case PUSH_TIMEOUT:
        push->timeout = parse_time("push-timeout", value, 0.05, 600);
        break;
    case PUSH_SPOOL:
        push->spool_bytes = parse_size("push-spool", value);
        break;
    }
}

/* Whether the rounds go somewhere that outlasts the agent. */
static bool stores_rounds(const struct agent_options *options)
{
    return options->keep_folder || options->push.url;
}

/* The flags are any that was given of those that belong to --listen and to --push, or NULL. */
static void check_combination(const struct agent_options *options, const char *listen_flag,
                              const char *push_flag)
{
    if (!options->profiles.count)
        die_usage("no profile given. Usage: symprof agent [options] PROFILE...");
    for (size_t i = 0; i < options->profiles.count; i++)
        if (!*base_name(options->profiles.items[i]))
            die_usage(
                "'%s' is a folder; give the profile's name, as the program has it in CPUPROFILE",
                options->profiles.items[i]);
    if (!stores_rounds(options) && !options->listen.address)
        die_usage("nothing to do: give --keep=DIR, --listen=ADDRESS or --push=URL");
    if (listen_flag && !options->listen.address)
        die_usage("--%s needs --listen=ADDRESS", listen_flag);
    if (push_flag && !options->push.url)
        die_usage("--%s needs --push=URL", push_flag);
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
        {"listen", required_argument, NULL, LISTEN},
        {"listen-host", required_argument, NULL, LISTEN_HOST},
        {"listen-source", required_argument, NULL, LISTEN_SOURCE},
        {"push", required_argument, NULL, PUSH},
        {"service", required_argument, NULL, PUSH_SERVICE},
        {"label", required_argument, NULL, PUSH_LABEL},
        {"push-by", required_argument, NULL, PUSH_BY},
        {"push-tenant", required_argument, NULL, PUSH_TENANT},
        {"push-user", required_argument, NULL, PUSH_USER},
        {"push-secret", optional_argument, NULL, PUSH_SECRET},
        {"push-secret-file", required_argument, NULL, PUSH_SECRET_FILE},
        {"push-ca", required_argument, NULL, PUSH_CA},
        {"push-timeout", required_argument, NULL, PUSH_TIMEOUT},
        {"push-spool", required_argument, NULL, PUSH_SPOOL},
        {"help", no_argument, NULL, 'h'},
        {0},
    };
    const char *listen_flag = NULL, *push_flag = NULL;
    bool has_tidy = false;

    *options = (struct agent_options){.every = 10, .keep_seconds = 7 * DAY, .keep_bytes = 1 << 30};
    options->push = (struct push_options){.timeout = 10, .spool_bytes = 32 << 20};
    for (int option, row; (option = getopt_long_only(argc, argv, "-:h", known, &row)) != -1;) {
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
        case LISTEN ... LISTEN_SOURCE:
            set_listen_option(&options->listen, option, optarg);
            listen_flag = known[row].name;
            break;
        case PUSH ... PUSH_SPOOL:
            set_push_option(&options->push, option, optarg);
            push_flag = known[row].name;
            break;
        case 'h':
            fputs(help, stdout);
            exit(STATUS_OK);
        case ':':
            die_usage("%s needs a value", argv[optind - 1]);
        default: /* its value may be a secret */
            die_usage("unknown option %.*s; see symprof agent --help",
                      (int)strcspn(argv[optind - 1], "="), argv[optind - 1]);
        }
    }
    while (optind < argc)
        ARRAY_PUSH(options->profiles, argv[optind++]);
    check_combination(options, listen_flag, push_flag);
    if (!has_tidy)
        options->tidies = stores_rounds(options);
    if (!options->state_folder && stores_rounds(options))
        options->state_folder = default_state_folder(options);
}
