#include "cpu/blas_library.h"

#include "base/fp_mode.h"
#include "cpu/thread_count.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

/* This is found only where the Python package has loaded it, for crout alone. */
static const char packaged_blas[] = "libscipy_openblas.so";

static blas_library blas;

bool memory_is_limited(void)
{
    struct rlimit space, data;
    return getrlimit(RLIMIT_AS, &space) == 0 && getrlimit(RLIMIT_DATA, &data) == 0 &&
           (space.rlim_cur != RLIM_INFINITY || data.rlim_cur != RLIM_INFINITY);
}

static any_function *find_function(void *library, const char *prefix, const char *name)
{
    char symbol[64];
    (void)snprintf(symbol, sizeof symbol, "%s%s", prefix, name);
    union {
        void *object;
        any_function *function;
    } found = {dlsym(library, symbol)};
    return found.function;
}

static bool is_set(const char *variable)
{
    const char *value = getenv(variable);
    return value && *value;
}

static void hold_threads_to_quota(void *library, const char *prefix)
{
    void (*set_count)(int) = (void (*)(int))find_function(library, prefix, "openblas_set_num_threads");
    bool chosen = is_set("OPENBLAS_NUM_THREADS") || is_set("GOTO_NUM_THREADS") || is_set("OMP_NUM_THREADS");
    if (!chosen && set_count && blas.thread_count && blas.thread_count() > cpu_quota())
        set_count(cpu_quota());
}

/* A library that the program had loaded is not ours, and its settings are left alone. */
static bool bind_functions(void *library, const char *file, const char *prefix, bool ours)
{
    static const char *const names[] = {NULL, "cblas_sgemm", "cblas_dgemm", "cblas_cgemm", "cblas_zgemm"};
    for (int type = CROUT_F32; type <= CROUT_C128; type++) {
        blas.gemm[type] = find_function(library, prefix, names[type]);
        if (!blas.gemm[type])
            return false;
    }
    const char *(*configuration)(void) = (const char *(*)(void))find_function(library, prefix, "openblas_get_config");
    (void)snprintf(blas.text, sizeof blas.text, "%s", configuration ? configuration() : file);
    blas.thread_count = (int (*)(void))find_function(library, prefix, "openblas_get_num_threads");
    if (ours)
        hold_threads_to_quota(library, prefix);
    return true;
}

/* Returns why the library can't be used, or NULL. */
static const char *open_library(const char *file)
{
    bool ours = strcmp(file, packaged_blas) == 0 || !dlopen(file, RTLD_LAZY | RTLD_LOCAL | RTLD_NOLOAD);
#if defined(RTLD_DEEPBIND) && !defined(CROUT_SANITIZED)
    /* The library's calls to itself must not land in a preloaded BLAS, which may be crout. Sanitizers refuse this. */
    void *library = dlopen(file, RTLD_LAZY | RTLD_LOCAL | RTLD_DEEPBIND);
#else
    void *library = dlopen(file, RTLD_LAZY | RTLD_LOCAL);
#endif
    if (!library)
        return dlerror();
    blas.loaded = bind_functions(library, file, "", ours) || bind_functions(library, file, "scipy_", ours);
    return blas.loaded ? NULL : "it has no cblas_dgemm with 32-bit dimensions";
}

static void load(void)
{
    static const char *const usual[] = {packaged_blas, "libopenblas.so.0", "libflexiblas.so.3", "libcblas.so.3",
                                        "libblas.so.3"};
    const char *chosen = secure_getenv("CROUT_BLAS");
    if (chosen && *chosen) {
        const char *problem = open_library(chosen);
        if (problem)
            (void)snprintf(blas.text, sizeof blas.text, "CROUT_BLAS names %s, which can't be used: %s", chosen,
                           problem);
        return;
    }
    for (size_t i = 0; i < sizeof usual / sizeof *usual; i++) {
        if (!open_library(usual[i]))
            return;
    }
    (void)snprintf(blas.text, sizeof blas.text, "%s",
                   "no BLAS was found for the CPU; install OpenBLAS (libopenblas0 on Debian and Ubuntu), or set "
                   "CROUT_BLAS to the path of a CBLAS library");
}

const blas_library *system_blas(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    /* The threads that a BLAS starts as it is loaded inherit this thread's mode. */
    fp_mode callers = use_default_fp_mode();
    (void)pthread_once(&once, load);
    restore_fp_mode(callers);
    return &blas;
}
