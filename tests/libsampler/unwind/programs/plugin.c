/* Calls itself and the C library through its own PLT, and calls back into the program. */
#include <stdlib.h>

int plugin_step(int (*callback)(int), int value)
{
    return callback(value) + (int)strtol("12", NULL, value + 3);
}

int plugin_run(int (*callback)(int), int times)
{
    int sum = 0;

    for (int i = 0; i < times; i++)
        sum += plugin_step(callback, i);
    return sum;
}
