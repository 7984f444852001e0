#include "settings.h"

#include "crout.h"

#include <errno.h>
#include <limits.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { DEFAULT_THRESHOLD = 512 };

static settings chosen;

void say(const char *format, ...)
{
    char line[1024];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    (void)fprintf(stderr, "crout_lapack: %s\n", line);
}

/* Returns the whole number from 0 to `most` that the text holds, or else a negative one. */
static int64_t whole_number(const char *text, int64_t most)
{
    char *end = NULL;
    errno = 0;
    long long value = strtoll(text, &end, 10);
    return errno || end == text || *end || value > most ? -1 : value;
}

static int64_t read_number(const char *name, int64_t most, int64_t otherwise)
{
    const char *text = secure_getenv(name);
    if (!text || !*text)
        return otherwise;
    int64_t value = whole_number(text, most);
    if (value < 0)
        say("%s is ignored: \"%s\" is not a whole number from 0 to %lld", name, text, (long long)most);
    return value < 0 ? otherwise : value;
}

static int read_device(void)
{
    const char *text = secure_getenv("CROUT_LAPACK_DEVICE");
    if (!text || !*text || strcmp(text, "auto") == 0)
        return CROUT_AUTO;
    if (strcmp(text, "cpu") == 0)
        return CROUT_CPU;
    if (strcmp(text, "cuda") == 0)
        return DEFAULT_GPU;
    int64_t number = strncmp(text, "cuda:", 5) == 0 ? whole_number(text + 5, INT_MAX) : -1;
    if (number < 0)
        say("CROUT_LAPACK_DEVICE is ignored: \"%s\" is not auto, cpu, cuda or cuda:N", text);
    return number < 0 ? CROUT_AUTO : (int)number;
}

static void read_environment(void)
{
    chosen.threshold = read_number("CROUT_LAPACK_THRESHOLD", INT_MAX, DEFAULT_THRESHOLD);
    chosen.gpu_memory = read_number("CROUT_LAPACK_GPU_MEMORY", INT64_MAX, 0);
    chosen.device = read_device();
    chosen.strict = read_number("CROUT_LAPACK_STRICT", 1, 0);
    chosen.counts = read_number("CROUT_LAPACK_COUNTS", 1, 0);
}

const settings *environment(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    (void)pthread_once(&once, read_environment);
    return &chosen;
}
