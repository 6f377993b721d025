#ifndef WORK_H
#define WORK_H

extern volatile int sink;

void outer(void);
int other(int count, const char *text);

static inline __attribute__((always_inline)) void innermost(void)
{
    sink = 0x1001; /* in innermost */
}

#endif
