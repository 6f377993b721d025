#ifndef SAMPLER_SIGSAFE_SAMPLE_H
#define SAMPLER_SIGSAFE_SAMPLE_H

#include "sigsafe/thread.h"

enum signal_source { SOURCE_HOST, SOURCE_TIMER, SOURCE_PERF, SOURCE_ITIMER };

struct sample_request {
    enum signal_source source;
    struct sampled_thread *thread; /* the calling one, claimed */
    const ucontext_t *context;
};

/* Weighs, walks and stores one sample. `request` is a struct sample_request. */
void take_sample(void *request);

#endif
