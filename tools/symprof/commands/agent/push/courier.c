#include "commands/agent/push/courier.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/eventfd.h>
#include <sys/param.h>
#include <unistd.h>

#include "commands/agent/push/destination.h"
#include "commands/agent/push/secret.h"
#include "util/text.h"

enum { MAX_ANSWER_SHOWN = 400 };

/* The thread has all of it to itself, from courier_send until it writes to `done`. */
struct courier {
    CURL *curl;
    struct curl_slist *headers;
    struct secret secret;
    bool has_user, has_thread;
    pthread_t thread;
    int done;

    char answer[MAX_ANSWER_SHOWN + 1], curl_error[CURL_ERROR_SIZE];
    char *credentials; /* as the Authorization header had them, or NULL */
    struct receipt receipt;
};

static size_t keep_answer(char *data, size_t size, size_t count, void *argument)
{
    struct courier *courier = argument;
    size_t used = strlen(courier->answer);

    strncat(courier->answer, data, MIN(size * count, MAX_ANSWER_SHOWN - used));
    return size * count;
}

/* libcurl encodes a password, and a server could echo that form too. */
static int note_credentials(CURL *curl, curl_infotype type, char *data, size_t size, void *argument)
{
    static const char start[] = "\nauthorization: Basic ";
    struct courier *courier = argument;

    (void)curl;
    if (type != CURLINFO_HEADER_OUT)
        return 0;

    char *headers = xasprintf("%.*s", (int)size, data), *found = strcasestr(headers, start);
    if (found) {
        found += strlen(start);
        free(courier->credentials);
        courier->credentials = xasprintf("%.*s", (int)strcspn(found, "\r\n"), found);
    }
    free(headers);
    return 0;
}

static const char *safe_answer(struct courier *courier, long status)
{
    char *answer = courier->answer;

    answer[strcspn(answer, "\r\n")] = '\0';
    if (status == 401 || status == 403)
        return "check the secret, --push-user and --push-tenant";
    if (status / 100 == 3)
        return "redirects are not followed; give --push the final URL";
    if (*answer == '<')
        return "the answer is a web page, and not Pyroscope's";
    if (repeats_part_of(answer, courier->secret.text) ||
        (courier->credentials && repeats_part_of(answer, courier->credentials)))
        return "its text is withheld, since it may repeat the secret";
    return *answer ? answer : "it gave no reason";
}

static void judge_answer(struct courier *courier)
{
    struct receipt *receipt = &courier->receipt;
    long status = 0;
    curl_off_t retry_after = 0;
    const char *type = NULL;

    curl_easy_getinfo(courier->curl, CURLINFO_RESPONSE_CODE, &status);
    curl_easy_getinfo(courier->curl, CURLINFO_RETRY_AFTER, &retry_after);
    curl_easy_getinfo(courier->curl, CURLINFO_CONTENT_TYPE, &type);
    receipt->retry_after = (double)retry_after;
    /* A login page, or an application that answers any path, says 200 too. */
    if (status / 100 == 2 && !(type && starts_with(type, "text/html")))
        receipt->delivery = DELIVERED;
    else
        receipt->delivery = status == 408 || status == 429 || status >= 500 ? POSTPONED : REFUSED;
    fail(&receipt->why, "the server answered %ld: %s", status, safe_answer(courier, status));
}

static void post(struct courier *courier)
{
    const char *secret = courier->secret.text;

    if (*secret)
        curl_easy_setopt(courier->curl,
                         courier->has_user ? CURLOPT_PASSWORD : CURLOPT_XOAUTH2_BEARER, secret);
    *courier->answer = *courier->curl_error = '\0';

    CURLcode code = curl_easy_perform(courier->curl);
    if (code == CURLE_OK) {
        judge_answer(courier);
        return;
    }
    /* libcurl may quote a proxy's URL, with its password. */
    const char *detail = courier->curl_error;
    fail(&courier->receipt.why, "%s%s",
         *detail && !strchr(detail, '@') ? detail : curl_easy_strerror(code),
         code == CURLE_PEER_FAILED_VERIFICATION ? " (--push-ca names a private authority)" : "");
}

static void *deliver(void *argument)
{
    struct courier *courier = argument;

    if (secret_refresh(&courier->secret, &courier->receipt.why))
        post(courier);
    eventfd_write(courier->done, 1);
    return NULL;
}

void courier_send(struct courier *courier, struct bytes body)
{
    courier->receipt = (struct receipt){.delivery = UNREACHED};
    curl_easy_setopt(courier->curl, CURLOPT_POSTFIELDS, body.data);
    curl_easy_setopt(courier->curl, CURLOPT_POSTFIELDSIZE, (long)body.size);

    int problem = pthread_create(&courier->thread, NULL, deliver, courier);
    courier->has_thread = !problem;
    if (problem) {
        fail(&courier->receipt.why, "cannot start a thread: %s", strerror(problem));
        eventfd_write(courier->done, 1);
    }
}

int courier_fd(const struct courier *courier)
{
    return courier->done;
}

bool courier_take_receipt(struct courier *courier, struct receipt *receipt)
{
    eventfd_t count;

    if (eventfd_read(courier->done, &count) != 0)
        return false;
    if (courier->has_thread)
        pthread_join(courier->thread, NULL);
    *receipt = courier->receipt;
    return true;
}

struct courier *courier_open(const struct push_options *options)
{
    struct courier *courier = xcalloc(1, sizeof(*courier));

    secret_open(&courier->secret, options);
    courier->has_user = options->user;
    courier->done = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    if (courier->done < 0)
        die("cannot prepare to push: %s", strerror(errno));
    if (curl_global_init(CURL_GLOBAL_DEFAULT) != CURLE_OK || !(courier->curl = curl_easy_init()))
        die("cannot start libcurl");
    courier->headers = aim_at_server(courier->curl, options, *courier->secret.text);
    curl_easy_setopt(courier->curl, CURLOPT_ERRORBUFFER, courier->curl_error);
    curl_easy_setopt(courier->curl, CURLOPT_WRITEFUNCTION, keep_answer);
    curl_easy_setopt(courier->curl, CURLOPT_WRITEDATA, courier);
    curl_easy_setopt(courier->curl, CURLOPT_DEBUGFUNCTION, note_credentials);
    curl_easy_setopt(courier->curl, CURLOPT_DEBUGDATA, courier);
    curl_easy_setopt(courier->curl, CURLOPT_VERBOSE, (long)courier->has_user);
    return courier;
}

void courier_close(struct courier *courier)
{
    curl_easy_cleanup(courier->curl);
    curl_slist_free_all(courier->headers);
    curl_global_cleanup();
    close(courier->done);
    free(courier->credentials);
    free(courier);
}
