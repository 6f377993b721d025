#include "commands/agent/listen/exchange.h"

#include <stdlib.h>

enum {
    MAX_SECONDS = 3600,
    MAX_WAITING_PULLS = 32,
    MAX_PAGE_JOBS = 2,
    PAGE_SECONDS = 60,
    DEFAULT_MINUTES = 5,
};

/* -1 unless it is absent, or a whole number from 1 to `most`. */
static long number_argument(struct MHD_Connection *connection, const char *key, long absent,
                            long most)
{
    const char *text = MHD_lookup_connection_value(connection, MHD_GET_ARGUMENT_KIND, key);
    char *end;

    if (!text)
        return absent;

    long number = strtol(text, &end, 10);
    return *end || number < 1 || number > most ? -1 : number;
}

static struct answer finish_pull(struct exchange *exchange, struct site_content *content)
{
    struct bytes pprof;
    struct error error;

    if (!pull_end(&exchange->pull, content->follower, &pprof, &error))
        return refusal(MHD_HTTP_INTERNAL_SERVER_ERROR, "Cannot make the profile: %s", error.text);
    return answer_with_pprof(pprof);
}

static struct answer begin_pull(struct exchange *exchange, struct site_content *content,
                                struct MHD_Connection *connection, const struct endpoint *endpoint)
{
    long seconds = number_argument(connection, "seconds", default_seconds(endpoint), MAX_SECONDS);
    const char *debug = MHD_lookup_connection_value(connection, MHD_GET_ARGUMENT_KIND, "debug");

    if (seconds < 0)
        return refusal(MHD_HTTP_BAD_REQUEST, "seconds must be a whole number from 1 to %d.",
                       MAX_SECONDS);
    if (debug && strcmp(debug, "0") != 0)
        return refusal(MHD_HTTP_BAD_REQUEST, "Profiles come only as pprof; leave out debug.");
    if (seconds && content->waiting_pulls == MAX_WAITING_PULLS)
        return refusal(MHD_HTTP_SERVICE_UNAVAILABLE, "%d profiles are being taken already.",
                       MAX_WAITING_PULLS);
    pull_begin(&exchange->pull, content->follower, endpoint, seconds);
    if (!seconds)
        return finish_pull(exchange, content);
    content->waiting_pulls++;
    exchange->seconds = (double)seconds;
    return (struct answer){0};
}

/* STREAMS asks for the first that has samples. */
static struct answer begin_page(struct exchange *exchange, struct site_content *content,
                                struct MHD_Connection *connection, enum stream stream)
{
    long minutes = number_argument(connection, "minutes", DEFAULT_MINUTES, HISTORY_MINUTES);
    struct page_request request = {stream, minutes, content->source_folder};
    struct error error;

    if (minutes < 0)
        return refusal(MHD_HTTP_BAD_REQUEST, "minutes must be a whole number from 1 to %d.",
                       HISTORY_MINUTES);
    for (enum stream each = 0; request.stream == STREAMS && each < STREAMS; each++)
        if (history_has(&content->history, each, minutes))
            request.stream = each;
    if (!history_has(&content->history, request.stream, minutes))
        return refusal(MHD_HTTP_NOT_FOUND,
                       "No round of the last %ld min has %s samples. If the program or the agent "
                       "has just started, reload after the next round.",
                       minutes, stream == STREAMS ? "any" : stream_name(stream));
    if (content->page_jobs == MAX_PAGE_JOBS)
        return refusal(MHD_HTTP_SERVICE_UNAVAILABLE, "Other pages are being made; reload.");
    if (!page_job_start(&exchange->job, &content->history, &request, &error))
        return refusal(MHD_HTTP_INTERNAL_SERVER_ERROR, "Cannot make the page: %s", error.text);
    content->page_jobs++;
    exchange->seconds = PAGE_SECONDS;
    return (struct answer){0};
}

struct answer exchange_begin(struct exchange *exchange, struct site_content *content,
                             struct MHD_Connection *connection, const char *path)
{
    for (const struct endpoint *each = endpoints; each->path; each++)
        if (strcmp(path, each->path) == 0)
            return begin_pull(exchange, content, connection, each);
    if (strcmp(path, "/debug/pprof/") == 0 || strcmp(path, "/debug/pprof") == 0)
        return answer_with_index();
    for (enum stream stream = 0; *path == '/' && stream <= STREAMS; stream++)
        if (strcmp(path + 1, stream == STREAMS ? "" : stream_name(stream)) == 0)
            return begin_page(exchange, content, connection, stream);
    return refusal(MHD_HTTP_NOT_FOUND, "There is no such page. /debug/pprof/ lists them.");
}

struct answer exchange_finish(struct exchange *exchange, struct site_content *content)
{
    struct error error;

    if (!exchange->job.child) {
        content->waiting_pulls--;
        return finish_pull(exchange, content);
    }

    int page = page_job_take(&exchange->job, &error);
    exchange_abandon(exchange, content);
    if (page < 0)
        return refusal(MHD_HTTP_INTERNAL_SERVER_ERROR, "Cannot make the page: %s", error.text);
    return answer_with_page(page);
}

void exchange_abandon(struct exchange *exchange, struct site_content *content)
{
    if (exchange->job.child)
        content->page_jobs--;
    else
        content->waiting_pulls--;
    page_job_release(&exchange->job);
    pull_release(&exchange->pull);
}
