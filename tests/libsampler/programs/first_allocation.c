/* A library whose constructor makes the process's first allocation, inside the function that
 * FIRST_CALL names, and so under a lock of the C library. That lock must still work afterwards. */
#include "harness/host.h"

#include <dlfcn.h>
#include <locale.h>

enum { MORE_THAN_FIT = 100 }; /* handlers, of which the first few need no allocation */

static void do_nothing(void)
{
}

static void in_newlocale(void)
{
    freelocale(newlocale(LC_ALL_MASK, "C.UTF-8", NULL));
}

static void in_setlocale(void)
{
    REQUIRE(setlocale(LC_ALL, "C.UTF-8") && setlocale(LC_ALL, "C"));
}

static void in_setenv(void)
{
    REQUIRE(setenv("ADDED", "1", 1) == 0 && getenv("ADDED") && unsetenv("ADDED") == 0);
}

static void in_atexit(void)
{
    for (int i = 0; i < MORE_THAN_FIT; i++)
        REQUIRE(atexit(do_nothing) == 0);
}

static void in_atfork(void)
{
    for (int i = 0; i < MORE_THAN_FIT; i++)
        REQUIRE(pthread_atfork(do_nothing, do_nothing, do_nothing) == 0);
}

static void in_dlopen(void)
{
    void *library = dlopen("libresolv.so.2", RTLD_NOW);

    REQUIRE(library != NULL && dlclose(library) == 0);
}

static void in_failing_dlsym(void)
{
    REQUIRE(!dlsym(RTLD_DEFAULT, "no_such_name"));

    const char *error = dlerror();
    REQUIRE(error && strstr(error, "no_such_name"));
}

static void in_getattr(void)
{
    pthread_attr_t attributes;

    REQUIRE(pthread_getattr_np(pthread_self(), &attributes) == 0);
    pthread_attr_destroy(&attributes);
}

__attribute__((constructor)) static void allocate_first(void)
{
    static const struct named_case cases[] = {
        {"newlocale", in_newlocale}, {"setlocale", in_setlocale}, {"setenv", in_setenv},
        {"atexit", in_atexit},       {"atfork", in_atfork},       {"dlopen", in_dlopen},
        {"dlsym", in_failing_dlsym}, {"getattr", in_getattr},     {"tzset", tzset},
    };

    for (int round = 0; round < 2; round++) {
        RUN_CASE(cases, getenv("FIRST_CALL"));
        REQUIRE(dlerror() == NULL);
    }
}
