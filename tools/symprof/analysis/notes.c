#include "analysis/notes.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "util/text.h"

static const char *take_word(const char **text)
{
    size_t length = strcspn(*text, " ");
    const char *word = intern_bytes(*text, length);

    *text += length + ((*text)[length] == ' ');
    return word;
}

static const char *without_punctuation(const char *word)
{
    size_t length = strlen(word += *word == '(');

    while (length && strchr(".,:;)", word[length - 1]))
        length--;
    return intern_bytes(word, length);
}

/* A number, or what stands in brackets, as a program's name does. */
static bool is_particular(const char *word)
{
    return isdigit((unsigned char)*word) || *word == '(';
}

static bool is_plural_of(const char *plural, const char *singular)
{
    return starts_with(plural, singular) && (strcmp(plural + strlen(singular), "s") == 0 ||
                                             strcmp(plural + strlen(singular), "es") == 0);
}

/* Such as ", with 12% in place of 10%". NULL if the two notes say different things. */
static const char *describe_differences(const char *new, const char *base)
{
    const char *differences = "";

    while (*new || *base) {
        const char *own = take_word(&new), *other = take_word(&base);
        const char *a = without_punctuation(own), *b = without_punctuation(other);

        if (own == other || is_plural_of(a, b) || is_plural_of(b, a))
            continue;
        if (!is_particular(own) || !is_particular(other))
            return NULL;
        differences = intern_format("%s, %s%s in place of %s", differences,
                                    *differences ? "" : "with ", b, a);
    }
    return differences;
}

static bool join_like_note(struct report *report, const char *text)
{
    for (const char **note = report->notes.items;
         note && note < report->notes.items + report->notes.count; note++) {
        const char *differences = describe_differences(*note, text);

        if (differences) {
            *note = intern_format("%s The same holds for the base%s.", *note, differences);
            return true;
        }
    }
    return false;
}

void add_note(struct report *report, const struct totals *totals, const char *format, ...)
{
    char text[2048];
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(text, sizeof(text), format, arguments);
    va_end(arguments);
    if (!totals->of_base || !join_like_note(report, text))
        ARRAY_PUSH(report->notes,
                   intern_format("%s%s", totals->of_base ? "In the base: " : "", text));
}
