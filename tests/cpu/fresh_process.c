/* What depends on a process's first calls or its limits, and so can't be in the suite.
 * usage: crout-fresh-process SCENE, where `scenes` below has the names. */
#include "base/progress.h"
#include "cpu/blas_library.h"
#include "cpu/thread_count.h"

#include <dlfcn.h>
#include <fenv.h>
#include <omp.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

enum { SKIPPED = 77, LARGE = 1024, SYSTEMS = 100000, CALLERS = 6 };

#define REQUIRE(condition) require(condition, #condition, __LINE__)

static void require(bool holds, const char *condition, int line)
{
    if (holds)
        return;
    (void)fprintf(stderr, "line %d: %s is false (%s)\n", line, condition, crout_last_error());
    _exit(EXIT_FAILURE);
}

static void skip_unless(bool can_run)
{
    if (!can_run)
        exit(SKIPPED);
}

static void *openblas(int flags)
{
    return dlopen("libopenblas.so.0", RTLD_LAZY | flags);
}

/* Rounding upwards, traps on overflow and invalid operations and, on x86-64, flush-to-zero. */
static void use_odd_mode(void)
{
    (void)feclearexcept(FE_ALL_EXCEPT);
    (void)fesetround(FE_UPWARD);
    (void)feenableexcept(FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW);
#ifdef __x86_64__
    __builtin_ia32_ldmxcsr(__builtin_ia32_stmxcsr() | 0x8040);
#endif
}

static void leave_odd_mode(void)
{
    REQUIRE(fegetround() == FE_UPWARD);
#ifdef __x86_64__
    REQUIRE((__builtin_ia32_stmxcsr() & ~0x3fU) == 0xd940);
#endif
    (void)fesetenv(FE_DFL_ENV);
}

/* Each answer is a subnormal third, which rounds down. A few systems are singular, which divides by zero. */
static void require_thirds(bool in_odd_mode)
{
    static double a[SYSTEMS], b[SYSTEMS], x[SYSTEMS];
    for (int i = 0; i < SYSTEMS; i++) {
        a[i] = i % 1000 ? 3 : 0;
        b[i] = 0x4p-1074;
    }
    if (in_odd_mode)
        use_odd_mode();
    crout_status status = crout_solve_triangular(NULL, CROUT_LOWER, crout_batch(crout_by_cols(a, 1, 1), SYSTEMS),
                                                 crout_batch(crout_by_cols(b, 1, 1), SYSTEMS),
                                                 crout_batch(crout_by_cols(x, 1, 1), SYSTEMS), NULL);
    if (in_odd_mode)
        leave_odd_mode();
    REQUIRE(status == CROUT_SINGULAR);
    for (int i = 0; i < SYSTEMS; i++)
        REQUIRE(i % 1000 == 0 || x[i] == 0x1p-1074);
}

static void workers_started_in_odd_mode(void)
{
    omp_set_num_threads(7);
    for (int round = 0; round < 20; round++)
        require_thirds(round % 2 == 0);
}

static int set_odd_mode(const char *doing, double fraction, void *calls)
{
    (void)doing, (void)fraction;
    REQUIRE(fegetround() == FE_TONEAREST && fegetexcept() == 0);
    ++*(int *)calls;
    use_odd_mode();
    return 0;
}

static void listener_sets_odd_mode(void)
{
    int calls = 0;
    make_reports_due(true);
    REQUIRE(crout_set_progress(NULL, set_odd_mode, &calls) == CROUT_OK);
    require_thirds(false);
    REQUIRE(calls > 0 && fegetround() == FE_TONEAREST);
    require_thirds(true);
}

/* A product for the BLAS, each of whose entries is a subnormal number that rounds down. */
static void require_large_product(void)
{
    static float a[LARGE * LARGE], b[LARGE * LARGE], c[LARGE * LARGE];
    for (int i = 0; i < LARGE; i++) {
        a[(LARGE - 1) * LARGE + i] = 1.25F;
        b[i * LARGE + LARGE - 1] = 0x1p-149F;
    }
    REQUIRE(crout_mul(NULL, crout_by_cols(a, LARGE, LARGE), crout_by_cols(b, LARGE, LARGE),
                      crout_by_cols(c, LARGE, LARGE)) == CROUT_OK);
    for (int i = 0; i < LARGE * LARGE; i++)
        REQUIRE(c[i] == 0x1p-149F);
}

static void program_started_blas_in_odd_mode(void)
{
    use_odd_mode();
    void *library = openblas(0);
    leave_odd_mode();
    skip_unless(library && omp_get_num_procs() > 1);
    require_large_product();
}

static void blas_loaded_in_odd_mode(void)
{
    crout_device_info info;
    use_odd_mode();
    crout_status status = crout_describe_device(CROUT_CPU, &info);
    leave_odd_mode();
    REQUIRE(status == CROUT_OK);
    require_large_product();
}

static void quota_holds_threads(void)
{
    skip_unless(omp_get_num_procs() > 1);
    assume_cpu_quota(1);
    REQUIRE(available_threads() == 1);
    REQUIRE(!system_blas()->thread_count || system_blas()->thread_count() == 1);
    omp_set_num_threads(omp_get_num_procs() + 1);
    REQUIRE(available_threads() == omp_get_num_procs() + 1);
}

/* Run with OMP_NUM_THREADS=2. */
static void chosen_threads_pass_quota(void)
{
    skip_unless(omp_get_num_procs() > 1);
    assume_cpu_quota(1);
    REQUIRE(available_threads() == 2);
    REQUIRE(!system_blas()->thread_count || system_blas()->thread_count() == 2);
}

static void quota_spares_the_programs_blas(void)
{
    skip_unless(openblas(0) && omp_get_num_procs() > 1);
    assume_cpu_quota(1);
    REQUIRE(system_blas()->thread_count() > 1);
}

static pthread_barrier_t limit_is_set;

/* A product either comes out right or is refused for want of memory. */
static void *multiply_under_limit(void *memory)
{
    float *ones = memory, *c = ones + LARGE * LARGE;
    for (int i = 0; i < LARGE * LARGE; i++)
        ones[i] = 1;
    pthread_barrier_wait(&limit_is_set);
    crout_view a = crout_by_cols(ones, LARGE, LARGE);
    crout_status status = crout_set(NULL, CROUT_SETTING_DEVICE, CROUT_CPU);
    if (status == CROUT_OK)
        status = crout_mul(NULL, a, a, crout_by_cols(c, LARGE, LARGE));
    REQUIRE(status == CROUT_NO_MEMORY || (status == CROUT_OK && c[0] == LARGE && c[LARGE * LARGE - 1] == LARGE));
    return NULL;
}

/* Leaves this much more address space than the process has now. */
static void limit_address_space(rlim_t megabytes)
{
    char sizes[128];
    FILE *file = fopen("/proc/self/statm", "r");
    struct rlimit limit = {0};
    REQUIRE(file && fgets(sizes, sizeof sizes, file) && fclose(file) == 0 && getrlimit(RLIMIT_AS, &limit) == 0);
    limit.rlim_cur = strtoull(sizes, NULL, 10) * (rlim_t)sysconf(_SC_PAGESIZE) + (megabytes << 20);
    REQUIRE(setrlimit(RLIMIT_AS, &limit) == 0);
}

static void limited_address_space(void)
{
#ifdef CROUT_SANITIZED
    skip_unless(false); /* sanitizers map memory as they go */
#endif
    static float memory[CALLERS][2 * LARGE * LARGE];
    for (rlim_t megabytes = 4; megabytes <= 1024; megabytes *= 4) {
        pthread_t callers[CALLERS];
        limit_address_space(1024);
        pthread_barrier_init(&limit_is_set, NULL, CALLERS + 1);
        for (int i = 0; i < CALLERS; i++)
            REQUIRE(pthread_create(&callers[i], NULL, multiply_under_limit, memory[i]) == 0);
        limit_address_space(megabytes);
        pthread_barrier_wait(&limit_is_set);
        for (int i = 0; i < CALLERS; i++)
            pthread_join(callers[i], NULL);
        pthread_barrier_destroy(&limit_is_set);
    }
    limit_address_space(64);
    omp_set_num_threads(64);
    require_large_product();
    crout_device_info info;
    REQUIRE(crout_describe_device(CROUT_CPU, &info) == CROUT_OK && !openblas(RTLD_NOLOAD));
}

#define SCENE(function)                                                                                                \
    {                                                                                                                  \
#function, function                                                                                            \
    }

static const struct {
    const char *name;
    void (*play)(void);
} scenes[] = {
    SCENE(workers_started_in_odd_mode),    SCENE(listener_sets_odd_mode), SCENE(program_started_blas_in_odd_mode),
    SCENE(blas_loaded_in_odd_mode),        SCENE(quota_holds_threads),    SCENE(chosen_threads_pass_quota),
    SCENE(quota_spares_the_programs_blas), SCENE(limited_address_space),
};

int main(int argc, char **argv)
{
    REQUIRE(argc == 2 && crout_set(NULL, CROUT_SETTING_DEVICE, CROUT_CPU) == CROUT_OK);
    for (size_t i = 0; i < sizeof scenes / sizeof *scenes; i++) {
        if (strcmp(argv[1], scenes[i].name) == 0) {
            scenes[i].play();
            return 0;
        }
    }
    return EXIT_FAILURE;
}
