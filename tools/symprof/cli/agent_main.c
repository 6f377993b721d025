/* symprof-agent, which `symprof agent` runs. It is a program of its own so that a report does not
 * wait for libcurl, libmicrohttpd and their thirty libraries to load. */
#include "cli/agent_arguments.h"
#include "commands/agent/agent.h"

int main(int argc, char **argv)
{
    /* Static, since its lists last as long as the process. */
    static struct agent_options options;

    parse_agent_arguments(argc, argv, &options);
    return run_agent(&options);
}
