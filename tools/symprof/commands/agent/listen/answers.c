#include "commands/agent/listen/answers.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "commands/agent/listen/pulls.h"
#include "util/text.h"

#define HTML "text/html; charset=utf-8"

static struct answer with_headers(unsigned status, struct MHD_Response *response, const char *type)
{
    static const char *const always[][2] = {
        {"Cache-Control", "no-store"},
        {"Connection", "close"}, /* so that one deadline bounds a connection */
        {"Content-Security-Policy", "frame-ancestors 'none'"},
        {"Cross-Origin-Resource-Policy", "same-origin"},
        {"X-Content-Type-Options", "nosniff"},
    };

    if (!response)
        die("out of memory");
    MHD_add_response_header(response, MHD_HTTP_HEADER_CONTENT_TYPE, type);
    for (size_t i = 0; i < COUNT_OF(always); i++)
        MHD_add_response_header(response, always[i][0], always[i][1]);
    return (struct answer){status, response};
}

static struct answer with_text(unsigned status, const char *text, const char *type)
{
    return with_headers(
        status, MHD_create_response_from_buffer(strlen(text), (void *)text, MHD_RESPMEM_MUST_COPY),
        type);
}

struct answer answer_with_pprof(struct bytes pprof)
{
    return with_headers(
        MHD_HTTP_OK,
        MHD_create_response_from_buffer(pprof.size, (void *)pprof.data, MHD_RESPMEM_MUST_FREE),
        "application/octet-stream");
}

struct answer answer_with_page(int fd)
{
    return with_headers(MHD_HTTP_OK,
                        MHD_create_response_from_fd64((uint64_t)lseek(fd, 0, SEEK_END), fd), HTML);
}

struct answer answer_with_index(void)
{
    const char *text = "<!doctype html>\n<html lang=\"en\">\n<title>symprof agent</title>\n"
                       "<h1>symprof agent</h1>\n<h2>Pages of the last minutes</h2>\n<ul>\n";

    for (enum stream stream = 0; stream < STREAMS; stream++)
        text = intern_format("%s<li><a href=\"/%s\">/%s</a>\n", text, stream_name(stream),
                             stream_name(stream));
    text = intern_format("%s</ul>\n<h2>Profiles for pprof</h2>\n<ul>\n", text);
    for (const struct endpoint *each = endpoints; each->path; each++)
        if (each->help)
            text = intern_format("%s<li><a href=\"%s\">%s</a>: %s\n", text, each->path, each->path,
                                 each->help);
    return with_text(MHD_HTTP_OK, intern_format("%s</ul>\n", text), HTML);
}

struct answer refusal(unsigned status, const char *format, ...)
{
    char line[sizeof(struct error)];
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(line, sizeof(line), format, arguments);
    va_end(arguments);

    struct answer answer =
        with_text(status, intern_format("%s\n", line), "text/plain; charset=utf-8");
    /* pprof shows the text only with this. */
    MHD_add_response_header(answer.response, "X-Go-Pprof", "1");
    if (status == MHD_HTTP_METHOD_NOT_ALLOWED)
        MHD_add_response_header(answer.response, MHD_HTTP_HEADER_ALLOW, "GET, HEAD");
    return answer;
}
