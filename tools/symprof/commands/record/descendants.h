/* The processes below this one. */
#ifndef SYMPROF_COMMANDS_RECORD_DESCENDANTS_H
#define SYMPROF_COMMANDS_RECORD_DESCENDANTS_H

#include <sys/types.h>

#include "util/alloc.h"

typedef ARRAY(pid_t) pid_list;

/* All of them, apart from `strangers` and their own descendants. The caller frees
 * the items. */
pid_list list_descendants(const pid_list *strangers);

#endif
