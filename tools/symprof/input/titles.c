#include "input/titles.h"

#include <stdlib.h>
#include <string.h>

#include "util/key_table.h"
#include "util/text.h"

#define NEARLY_ALL 0.9

enum { LONGEST_TITLE = 256 };

struct title_change {
    double time_ns, span_ns;
    const char *title;
};

void title_changes_add(title_changes *changes, const char *fact)
{
    char *title;
    double time_ns = (double)strtoull(fact, &title, 10);

    title += *title == ' ';
    ARRAY_PUSH(*changes, (struct title_change){time_ns, 0,
                                               intern_bytes(title, strnlen(title, LONGEST_TITLE))});
}

static int by_time(const void *left, const void *right, void *unused)
{
    (void)unused;
    return COMPARE(((const struct title_change *)left)->time_ns,
                   ((const struct title_change *)right)->time_ns);
}

/* Of equals, the latest. */
static const char *longest_held(const title_changes *changes)
{
    double *spans = xcalloc(changes->count, sizeof(*spans)), longest = 0;
    struct key_table titles = {0};
    const char *chosen = intern("");

    for (const struct title_change *own = changes->items; own < changes->items + changes->count;
         own++) {
        double *span = &spans[key_table_add(&titles, own->title, strlen(own->title), NULL)];

        *span += own->span_ns;
        if (*own->title && *span >= longest) {
            longest = *span;
            chosen = own->title;
        }
    }
    key_table_release(&titles);
    free(spans);
    return chosen;
}

/* The time under titles that are the first `length` bytes of `title`, or with `or_longer` go on
 * from them with another word. */
static double time_under(const title_changes *changes, const char *title, size_t length,
                         bool or_longer)
{
    double sum = 0;

    for (const struct title_change *own = changes->items; own < changes->items + changes->count;
         own++)
        if (strncmp(own->title, title, length) == 0 &&
            (!own->title[length] || (or_longer && own->title[length] == ' ')))
            sum += own->span_ns;
    return sum;
}

const char *sum_up_titles(title_changes *changes, int64_t end_ns)
{
    double titled_ns = 0;

    ARRAY_SORT(*changes, by_time, NULL);
    for (size_t i = 0; i < changes->count; i++) {
        struct title_change *own = &changes->items[i];
        double until_ns = i + 1 < changes->count ? own[1].time_ns : (double)end_ns;

        own->span_ns = *own->title && until_ns > own->time_ns ? until_ns - own->time_ns : 0;
        titled_ns += own->span_ns;
    }

    const char *title = longest_held(changes);
    if (time_under(changes, title, strlen(title), false) >= NEARLY_ALL * titled_ns)
        return title;
    for (size_t length = strlen(title); length > 0; length--)
        if ((!title[length] || title[length] == ' ') &&
            time_under(changes, title, length, true) >= NEARLY_ALL * titled_ns)
            return intern_format("%.*s ...", (int)length, title);
    return intern_format("%s, and other titles", title);
}
