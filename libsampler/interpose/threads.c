/* The calls that start a thread. */
#include "interpose/versions.h"
#include "threads/life.h"

#include <threads.h>

static size_t stack_size_of(const pthread_attr_t *attributes)
{
    pthread_attr_t defaults;
    size_t size = 0;

    if (!attributes) {
        pthread_attr_init(&defaults);
        attributes = &defaults;
    }
    pthread_attr_getstacksize(attributes, &size);
    return size;
}

static bool samples_new_threads(void)
{
    library_init();
    return library_is_awake();
}

/* The old version's attributes are too short to hold a stack size. */
#define WRAP_PTHREAD_CREATE(id, is_old)                                                    \
    VERSION_WRAPPER(int, id,                                                               \
                    (pthread_t * handle, const pthread_attr_t *attributes,                 \
                     void *(*routine)(void *), void *argument))                            \
    {                                                                                      \
        if (!samples_new_threads())                                                        \
            return REAL(id)(handle, attributes, routine, argument);                        \
        return thread_create(REAL(id), handle, attributes,                                 \
                             (is_old) ? 0 : stack_size_of(attributes), routine, argument); \
    }

WRAP_EACH_VERSION(WRAP_PTHREAD_CREATE, pthread_create);

WRAPPER(int, thrd_create, (thrd_t * handle, thrd_start_t routine, void *argument))
{
    if (!samples_new_threads() && REAL(thrd_create))
        return REAL(thrd_create)(handle, routine, argument);

    /* thrd_join takes the int from where a pointer would be returned. */
    int error = wrapper_of_pthread_create((pthread_t *)handle, NULL,
                                          (void *(*)(void *))(void (*)(void))routine, argument);
    if (error)
        return error == ENOMEM ? thrd_nomem : thrd_error;
    return thrd_success;
}
