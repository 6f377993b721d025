/* symprof-agent, which `symprof agent` runs. It is a program of its own so that a report does not
 * wait for libcurl, libmicrohttpd and their thirty libraries to load. */
#include <string.h>

#include "cli/agent_arguments.h"
#include "commands/agent/agent.h"
#include "commands/agent/naming/channel.h"
#include "commands/agent/naming/namer.h"

int main(int argc, char **argv)
{
    /* Static, since its lists last as long as the process. */
    static struct agent_options options;

    if (argc > 1 && strcmp(argv[1], NAMER_FLAG) == 0)
        return run_namer(argc - 2, argv + 2);
    parse_agent_arguments(argc, argv, &options);
    return run_agent(&options);
}
