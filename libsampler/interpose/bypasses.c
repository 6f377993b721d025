/* The calls that bring in code whose own calls will not come to our wrappers. */
#include "control/signal_choice.h"
#include "interpose/versions.h"

#include <dlfcn.h>

#ifdef __GLIBC__

static void give_up_sigprof_if(bool is_contested)
{
    if (is_contested && signals_are_translated())
        sigprof_will_be_taken();
}

/* The loader takes the search path and the namespace from the caller's address, so these wrappers
 * jump to what they wrap, and leave no frame. */
#define JUMPING_WRAPPER(id, parameters, is_contested) \
    void *before_##id parameters;                     \
    void *before_##id parameters                      \
    {                                                 \
        give_up_sigprof_if(is_contested);             \
        return next_function(&next_##id);             \
    }                                                 \
    ARCH_FUNCTION(wrapper_of_##id, ARCH_JUMP_TO_RESULT_OF("before_" #id));

#define UNUSED __attribute__((unused))

/* Such a plugin also finds the C library's malloc and free before ours. */
static bool note_if_apart(bool is_apart)
{
    if (is_apart && library_has_heap())
        heap_note_deep_binding();
    return is_apart;
}

#define WRAP_DLOPEN(id, is_old) \
    JUMPING_WRAPPER(id, (UNUSED const char *file, int mode), note_if_apart(mode &RTLD_DEEPBIND))

#define WRAP_DLMOPEN(id, is_old)                                           \
    JUMPING_WRAPPER(id, (Lmid_t space, UNUSED const char *file, int mode), \
                    note_if_apart(space != LM_ID_BASE || (mode & RTLD_DEEPBIND)))

WRAP_EACH_VERSION(WRAP_DLOPEN, dlopen);
ONE_VERSION(WRAP_DLMOPEN, dlmopen);

/* gprof's machinery, for a program that starts it by hand. */
#define WRAP_PROFILER(id, is_old) JUMPING_WRAPPER(id, (void), true)

ONE_VERSION(WRAP_PROFILER, profil);
ONE_VERSION(WRAP_PROFILER, sprofil);
ONE_VERSION(WRAP_PROFILER, monstartup);
ONE_VERSION(WRAP_PROFILER, __monstartup);

#endif
