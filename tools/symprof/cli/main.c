#include <string.h>

#include "cli/agent_arguments.h"
#include "cli/arguments.h"
#include "cli/record_arguments.h"
#include "commands/agent/agent.h"
#include "commands/record/record.h"
#include "commands/report/report.h"
#include "commands/watch/watch.h"

int main(int argc, char **argv)
{
    /* Static, since its lists last as long as the process. */
    static struct options options;
    static struct agent_options agent_options;

    if (argc > 1 && strcmp(argv[1], "record") == 0) {
        struct request request = parse_record_arguments(argc - 1, argv + 1);

        return run_record(&request);
    }
    if (argc > 1 && strcmp(argv[1], "agent") == 0) {
        parse_agent_arguments(argc - 1, argv + 1, &agent_options);
        return run_agent(&agent_options);
    }

    const struct view *view = parse_arguments(argc, argv, &options);

    return view->traits & VIEW_LIVE ? run_watch(&options) : run_report(view, &options);
}
