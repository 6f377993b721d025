#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cli/arguments.h"
#include "cli/record_arguments.h"
#include "commands/record/attach.h"
#include "commands/record/record.h"
#include "commands/report/report.h"
#include "commands/watch/watch.h"
#include "util/text.h"

/* It lies beside symprof, wherever that was built, installed or moved. */
static _Noreturn void become_agent(char **argv)
{
    char *own = realpath("/proc/self/exe", NULL);

    argv[0] = xasprintf("%s/symprof-agent", own ? directory_name(own) : SAMPLER_BINDIR);
    execv(argv[0], argv);
    die("cannot run %s: %s", argv[0], strerror(errno));
}

int main(int argc, char **argv)
{
    /* Static, since its lists last as long as the process. */
    static struct options options;

    if (argc > 1 && strcmp(argv[1], "record") == 0) {
        struct request request = parse_record_arguments(argc - 1, argv + 1);

        return request.pid ? run_attach(&request) : run_record(&request);
    }
    if (argc > 1 && strcmp(argv[1], "agent") == 0)
        become_agent(argv + 1);

    const struct view *view = parse_arguments(argc, argv, &options);

    return view->traits & VIEW_LIVE ? run_watch(&options) : run_report(view, &options);
}
