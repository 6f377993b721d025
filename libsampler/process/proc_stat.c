#include "process/proc_stat.h"

#include "format/text.h"
#include "sigsafe/sys.h"

#include <string.h>

enum { FIELD_STATE = 3, FIELD_PARENT = 4, FIELD_THREADS = 20, FIELD_BIRTH = 22 };

struct proc_stat proc_stat_of(int pid)
{
    struct proc_stat stat = {0};
    char buffer[32], line[512];
    struct text path = text_in(buffer, sizeof buffer);

    text_add(&path, "/proc/");
    if (pid)
        text_add_number(&path, (uint64_t)pid, 10);
    text_add(&path, pid ? "/stat" : "self/stat");
    sys_read_text(buffer, line, sizeof line);

    /* The name before it may hold anything, brackets and blanks too. */
    const char *at = strrchr(line, ')');
    for (int field = FIELD_STATE; field <= FIELD_BIRTH && at && (at = strchr(at, ' ')); field++) {
        at++;
        if (field == FIELD_STATE)
            stat.state = *at;
        else if (field == FIELD_PARENT)
            stat.parent_pid = (int)text_take_number(&at, 10);
        else if (field == FIELD_THREADS)
            stat.threads = (int)text_take_number(&at, 10);
        else if (field == FIELD_BIRTH)
            stat.birth = text_take_number(&at, 10);
    }
    return stat;
}
