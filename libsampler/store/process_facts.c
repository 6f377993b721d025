#include "store/process_facts.h"

#include "format/metadata.h"

static char values[PROCESS_FACTS][PROCESS_TEXT_SIZE];

static const volatile char *argument;
static char original[PROCESS_TEXT_SIZE];

void process_fact_set(enum process_fact fact, const char *value)
{
    text_copy(values[fact], sizeof values[fact], value);
}

const char *process_fact_key(enum process_fact fact)
{
    static const char *const keys[PROCESS_FACTS] = {FACT_PROGRAM, FACT_RANK,   FACT_RANKS,
                                                    FACT_JOB,     FACT_FAMILY, FACT_WINDOW_NS};

    return keys[fact];
}

const char *process_fact_value(enum process_fact fact)
{
    return values[fact];
}

void process_title_watch(const char *first_argument)
{
    text_copy(original, sizeof original, first_argument);
    argument = first_argument;
}

void process_title_add(struct text *title)
{
    char now[PROCESS_TEXT_SIZE];
    size_t length = 0;

    /* The host may be writing it, so each byte is read once. */
    for (char byte; argument && length + 1 < sizeof now && (byte = argument[length]);)
        now[length++] = byte;
    now[length] = '\0';
    /* dirname and strtok only cut it short. */
    if (text_starts_with(original, now) && (!original[length] || original[length] == '/'))
        return;
    for (size_t i = 0; i < length; i++)
        now[i] = (char)((unsigned char)now[i] < ' ' ? ' ' : now[i]);
    while (length && now[length - 1] == ' ')
        now[--length] = '\0';
    text_add(title, now);
}
