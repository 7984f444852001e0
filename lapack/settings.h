/* What the environment asks for, and the library's few messages. */
#ifndef CROUT_LAPACK_SETTINGS_H
#define CROUT_LAPACK_SETTINGS_H

#include <stdbool.h>
#include <stdint.h>

typedef struct settings {
    int64_t threshold, gpu_memory;
    int device;
    bool strict, counts;
} settings;

/* Read at the first call. */
const settings *environment(void);

/* A line on standard error. */
void say(const char *format, ...) __attribute__((format(printf, 1, 2)));

#endif
