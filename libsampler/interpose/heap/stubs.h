/* For the archives: a function of the given name that is one jump to a wrapper. */
#ifndef SAMPLER_INTERPOSE_HEAP_STUBS_H
#define SAMPLER_INTERPOSE_HEAP_STUBS_H

#include "interpose/heap/entries.h"

#ifdef __aarch64__
#define STUB_JUMP "hint 34\nb " /* bti c */
#elif defined(__x86_64__)
#define STUB_JUMP "endbr64\njmp "
#else
#define STUB_JUMP "endbr32\njmp "
#endif

#define STUB(binding, name, symbol)                                                      \
    __asm__(".pushsection .text\n.p2align 4\n" binding " " name "\n.type " name          \
            ", %function\n" name ":\n.cfi_startproc\n" STUB_JUMP "sampler_heap_" #symbol \
            "\n.cfi_endproc\n.size " name ", . - " name "\n.popsection\n");

#endif
