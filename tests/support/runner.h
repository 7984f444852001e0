/* Tests register themselves, and run once in each configuration that they name. */
#ifndef CROUT_TESTS_RUNNER_H
#define CROUT_TESTS_RUNNER_H

#include "base/view.h"

enum {
    ON_CPU = 1,
    ON_CPU_SHRUNK = 2,
    ON_CUDA = 4,
    ON_CUDA_HOST = 8, /* host data, staged to the GPU */
    ON_CUDA_PORTABLE = 16,
    ON_CUDA_SHRUNK = 32,
    ON_CPU_STREAMED = 256, /* host data, shrunk blocks and little room, on a stand-in for the GPU */
    ON_CUDA_STREAMED = 512,
    ON_DEVICE_DATA = ON_CUDA | ON_CUDA_PORTABLE | ON_CUDA_SHRUNK,
    ON_EACH_PLACE = ON_CPU | ON_CUDA | ON_CUDA_HOST,
    EVERYWHERE = ON_CPU | ON_CPU_SHRUNK | ON_CUDA_HOST | ON_DEVICE_DATA | ON_CPU_STREAMED | ON_CUDA_STREAMED,
    NOT_WHEN_SMALL = 64,
    ONLY_WHEN_HUGE = 128
};

typedef enum size_class { CLASS_SMALL, CLASS_DEFAULT, CLASS_HUGE } size_class;

typedef struct configuration {
    const char *name;
    unsigned flag;
    int device, data_device; /* where the work is done, and where operands are put */
    int64_t shrunk_block;
    int64_t size_limit, small_size_limit; /* larger cases are left out */
    int64_t sample;                       /* the most cases of one test, or 0 for all */
} configuration;

typedef struct suite_options {
    size_class size;
    unsigned configurations;
    uint64_t seed;
    int64_t sample, size_limit, only_case; /* each -1 unless given */
    int profile;                           /* of every context */
    unsigned patience;                     /* seconds for a case, or 0 */
    bool verbose, list;
    char **filters;
    int filter_count;
    const char *excluded;
    const char *resume;
} suite_options;

extern suite_options suite;
extern const configuration *config;
/* A context set up for the configuration, with checking off. Its settings and callback are reset before each case. */
extern crout_context *ctx;

enum { CONFIGURATION_COUNT = 8 };
extern const configuration configurations[CONFIGURATION_COUNT];

bool parse_suite_options(int argc, char **argv);
/* Gives a context the current configuration's settings. */
void apply_configuration(crout_context *context);
/* Until the case ends, ctx is a new context with those settings. Returns it. */
crout_context *use_new_context(void);
void register_test(const char *file, int line, const char *name, void (*body)(void), unsigned where);
/* After a crash or a GPU fault, goes on with the next test in a new process. A forked child exits with 255 instead. */
_Noreturn void restart_suite(void);

/* The body is called twice, first to count its cases, so it should do its work inside them. A test that
 * checks nothing, as when none of its cases can run here, counts as skipped. */
#define TEST(name, where)                                                                                              \
    static void test_##name(void);                                                                                     \
    __attribute__((constructor)) static void register_##name(void)                                                     \
    {                                                                                                                  \
        register_test(__FILE__, __LINE__, #name, test_##name, where);                                                  \
    }                                                                                                                  \
    static void test_##name(void)

#endif
