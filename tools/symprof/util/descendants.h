/* The processes below another. */
#ifndef SYMPROF_UTIL_DESCENDANTS_H
#define SYMPROF_UTIL_DESCENDANTS_H

#include <sys/types.h>

#include "util/alloc.h"

typedef ARRAY(pid_t) pid_list;

/* Parents first, without `strangers` and their own descendants. The caller frees the items. */
pid_list list_descendants(pid_t ancestor, const pid_list *strangers);

#endif
