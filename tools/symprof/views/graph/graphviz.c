/* --svg, --png and --pdf: the call graph, drawn by Graphviz. */
#include <errno.h>
#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "views/views.h"

/* Returns an errno value if dot cannot be started. */
static int run_dot(const char *format_flag, int input, int output, int *status)
{
    char *const command[] = {"dot", (char *)format_flag, NULL};
    posix_spawn_file_actions_t actions;
    pid_t child;

    /* If the caller ignored this signal, the status would be lost. */
    signal(SIGCHLD, SIG_DFL);
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, input, STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
    int problem = posix_spawnp(&child, command[0], &actions, NULL, command, environ);
    posix_spawn_file_actions_destroy(&actions);
    return problem || waitpid(child, status, 0) == child ? problem : errno;
}

static int draw(const struct report *report, const struct view_options *options,
                const char *format_flag, FILE *out)
{
    FILE *source = fdopen(memfd_create("graph", MFD_CLOEXEC), "w+");
    int status = 0, problem = errno;

    if (source) {
        view_dot(report, options, source);
        problem = fseek(source, 0, SEEK_SET) == 0
                      ? run_dot(format_flag, fileno(source), fileno(out), &status)
                      : errno;
        fclose(source);
    }
    if (problem == ENOENT)
        complain("drawing a graph needs Graphviz's dot, which was not found. On Debian or Ubuntu: "
                 "sudo apt-get install graphviz. --flame and --html draw without it");
    else if (problem)
        complain("cannot run Graphviz's dot: %s", strerror(problem));
    else if (status)
        complain("Graphviz's dot failed; --dot shows what it was given");
    return problem || status ? STATUS_ERROR : STATUS_OK;
}

int view_svg(const struct report *report, const struct view_options *options, FILE *out)
{
    return draw(report, options, "-Tsvg", out);
}

int view_png(const struct report *report, const struct view_options *options, FILE *out)
{
    return draw(report, options, "-Tpng", out);
}

int view_pdf(const struct report *report, const struct view_options *options, FILE *out)
{
    return draw(report, options, "-Tpdf", out);
}
