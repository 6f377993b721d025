#include "commands/agent/listen/page.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "analysis/build.h"
#include "views/views.h"

static bool write_page(const struct history *history, const struct page_request *request, int fd,
                       struct error *error)
{
    struct profile profile = {0};
    struct report report = {0};
    struct analysis_options analysis = ANALYSIS_OPTIONS_DEFAULT;
    struct view_options view = {
        .sources = {.source_path = request->source_folder, .within = request->source_folder},
        .no_source = !request->source_folder,
        .fallback_title = stream_name(request->stream),
    };
    FILE *out = fdopen(fd, "w");

    analysis.sources = view.sources;
    if (!history_sum(history, request->stream, request->minutes, &profile, error) ||
        !report_build(&report, &profile, &analysis, error))
        return false;
    return (out && view_html(&report, &view, out) == STATUS_OK && fflush(out) == 0) ||
           fail(error, "%s", strerror(errno));
}

/* The child holds copies of the agent's sockets and locks, so it must not outlive the agent. */
static _Noreturn void run_child(const struct history *history, const struct page_request *request,
                                int page, int outcome)
{
    struct error error = {""};

    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (write_page(history, request, page, &error))
        *error.text = '\0';
    _exit(write(outcome, &error, sizeof(error)) != sizeof(error));
}

bool page_job_start(struct page_job *job, const struct history *history,
                    const struct page_request *request, struct error *error)
{
    int ends[2];

    if (pipe2(ends, O_CLOEXEC | O_NONBLOCK) != 0)
        return fail(error, "%s", strerror(errno));

    int page = memfd_create("page", MFD_CLOEXEC);
    pid_t child = page < 0 ? -1 : fork();
    if (!child)
        run_child(history, request, page, ends[1]);
    if (child > 0) {
        *job = (struct page_job){child, ends[0], page};
    } else {
        fail(error, "%s", strerror(errno));
        close(ends[0]);
        if (page >= 0)
            close(page);
    }
    close(ends[1]);
    return child > 0;
}

int page_job_take(struct page_job *job, struct error *error)
{
    if (read(job->outcome, error, sizeof(*error)) != sizeof(*error))
        fail(error, "it takes too much time or memory; ask for fewer minutes");
    if (*error->text)
        return -1;

    int page = job->page;
    job->page = -1;
    return page;
}

void page_job_release(struct page_job *job)
{
    if (!job->child)
        return;
    kill(job->child, SIGKILL);
    waitpid(job->child, NULL, 0);
    close(job->outcome);
    if (job->page >= 0)
        close(job->page);
    *job = (struct page_job){0};
}
