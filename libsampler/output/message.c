#include "output/message.h"

#include "base/files.h"
#include "base/text.h"
#include "output/descriptor.h"

#include <unistd.h>

enum { LINE_SIZE = 1024 };

static struct file_status stream;
static bool has_stream;
static bool quiet;

void message_note_stream(void)
{
    has_stream = status_of_descriptor(STDERR_FILENO, &stream) == 0;
}

void message_set_quiet(bool is_quiet)
{
    quiet = is_quiet;
}

static bool stream_is_unchanged(void)
{
    struct file_status now;

    return has_stream && status_of_descriptor(STDERR_FILENO, &now) == 0 &&
           is_same_file(&now, &stream);
}

void message_print(const char *const *parts)
{
    char buffer[LINE_SIZE];
    struct text line = text_in(buffer, sizeof buffer);

    text_add(&line, "libsampler: ");
    for (; *parts; parts++)
        text_add(&line, *parts);
    for (size_t i = 0; i < line.length; i++) {
        if ((unsigned char)buffer[i] < ' ')
            buffer[i] = '?';
    }
    buffer[line.length] = '\n';
    if (!quiet && stream_is_unchanged())
        write_all(STDERR_FILENO, buffer, line.length + 1);
}
