#include "commands/agent/push/destination.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "commands/agent/loopback.h"
#include "commands/agent/push/secret.h"
#include "util/escape.h"
#include "util/text.h"

#define PUSH_PATH "/push.v1.PusherService/Push"

/* Interned, and "" if the URL has none. */
static const char *part_of(CURLU *url, CURLUPart part)
{
    char *text = NULL;

    curl_url_get(url, part, &text, 0);

    const char *kept = intern(text);
    curl_free(text);
    return kept;
}

/* No message repeats the URL, in case it holds a secret after all. */
static void set_url(CURL *curl, const char *given, bool has_secret)
{
    CURLU *url = curl_url();

    if (strpbrk(given, "@?#"))
        die_usage("the URL of --push may hold no user, password or query, since others can read "
                  "arguments. Use --push-user, with --push-secret-file or " SECRET_VARIABLE);
    bool is_valid = curl_url_set(url, CURLUPART_URL, given, 0) == CURLUE_OK;
    bool is_plain = part_of(url, CURLUPART_SCHEME) == intern("http");
    if (!is_valid || !(is_plain || part_of(url, CURLUPART_SCHEME) == intern("https")))
        die_usage("--push needs the server's http or https URL, such as http://localhost:4040");

    const char *path = part_of(url, CURLUPART_PATH);
    while (ends_with(path, "/"))
        path = intern_bytes(path, strlen(path) - 1);
    if (ends_with(path, "/ingest"))
        die_usage("--push needs the server's URL without /ingest: it posts to " PUSH_PATH);
    if (!ends_with(path, PUSH_PATH))
        curl_url_set(url, CURLUPART_PATH, intern_format("%s" PUSH_PATH, path), 0);
    curl_easy_setopt(curl, CURLOPT_URL, part_of(url, CURLUPART_URL));

    /* A proxy's loopback is not ours. */
    if (names_loopback(part_of(url, CURLUPART_HOST)))
        curl_easy_setopt(curl, CURLOPT_PROXY, "");
    else if (is_plain && has_secret)
        complain("the secret will cross the network unencrypted; give --push an https URL");
    curl_url_cleanup(url);
}

static void trust_only(CURL *curl, const char *ca_file)
{
    if (access(ca_file, R_OK) != 0)
        die("cannot read %s: %s", ca_file, strerror(errno));
    curl_easy_setopt(curl, CURLOPT_CAINFO, ca_file);
    curl_easy_setopt(curl, CURLOPT_CAPATH, NULL);
}

struct curl_slist *aim_at_server(CURL *curl, const struct push_options *options, bool has_secret)
{
    const char *tenant = options->tenant;
    struct curl_slist *headers = curl_slist_append(NULL, "Content-Type: application/proto");

    set_url(curl, options->url, has_secret);
    if (options->ca_file)
        trust_only(curl, options->ca_file);
    if (options->user && strchr(options->user, ':'))
        die_usage("--push-user takes a name alone. The password goes in --push-secret-file "
                  "or " SECRET_VARIABLE);
    if (tenant && (!*tenant || tenant[safe_prefix_size(tenant)]))
        die_usage("--push-tenant needs a printable name, not '%s'", tenant);
    if (tenant)
        headers = curl_slist_append(headers, intern_format("X-Scope-OrgID: %s", tenant));
    headers = curl_slist_append(headers, "Connect-Protocol-Version: 1");
    /* Otherwise libcurl asks leave before it sends a large body. */
    headers = curl_slist_append(headers, "Expect:");
    curl_easy_setopt(curl, CURLOPT_HTTPHEADER, headers);
    curl_easy_setopt(curl, CURLOPT_USERAGENT, "symprof/" PACKAGE_VERSION);
    curl_easy_setopt(curl, CURLOPT_USERNAME, options->user);
    curl_easy_setopt(curl, CURLOPT_HTTPAUTH, options->user ? CURLAUTH_BASIC : CURLAUTH_BEARER);
    curl_easy_setopt(curl, CURLOPT_TIMEOUT_MS, (long)(options->timeout * 1000));
    curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
    return headers;
}
