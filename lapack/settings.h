/* What the environment asks for, and the library's few messages. */
#ifndef CROUT_LAPACK_SETTINGS_H
#define CROUT_LAPACK_SETTINGS_H

#include <stdbool.h>
#include <stdint.h>

/* The device that stands for "cuda" without a number: each calling thread's current one. */
enum { DEFAULT_GPU = -3 };

typedef struct settings {
    int64_t threshold, gpu_memory;
    int device;
    bool strict, counts;
} settings;

/* Returns the settings, which are read at the first call. */
const settings *environment(void);

/* Prints a line on standard error. */
void say(const char *format, ...) __attribute__((format(printf, 1, 2)));

#endif
