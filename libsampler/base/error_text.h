#ifndef SAMPLER_BASE_ERROR_TEXT_H
#define SAMPLER_BASE_ERROR_TEXT_H

#include <string.h>

/* glibc's strerror may lock and allocate to translate, and hosts stop profiles in signal handlers.
 */
static inline const char *error_text(int number)
{
#ifdef HAVE_STRERRORDESC_NP
    const char *text = strerrordesc_np(number);

    return text ? text : "Unknown error";
#else
    return strerror(number);
#endif
}

#endif
