/* Lets code written for gperftools' CPU profiler compile unchanged. */
#ifndef SAMPLER_GPERFTOOLS_PROFILER_H
#define SAMPLER_GPERFTOOLS_PROFILER_H

#include "../sampler.h"

#endif
