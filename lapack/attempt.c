#include "attempt.h"

#include "arguments.h"
#include "crout_lapack.h"
#include "settings.h"
#include "system.h"
#include "workspace.h"

#include <fenv.h>
#include <limits.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

/* A call with a side this many times below the threshold mostly moves memory, which no GPU does sooner. */
enum { THIN_DIVISOR = 8 };
/* Starting a GPU takes about as long as a product on the CPU whose side is this many times the threshold. */
enum { STARTING_SIDE = 8 };
enum { AS_THE_ENVIRONMENT_SAYS = INT_MIN };
/* In the place of uplo: the work writes the operand itself. */
enum { IN_PLACE = 0 };

static atomic_int device_set = AS_THE_ENVIRONMENT_SAYS;
static atomic_bool gpu_sought, gpu_lost;
/* crout's CPU code calls a BLAS, whose calls to itself may land here. */
static _Thread_local bool inside_crout;

static int chosen_device(void)
{
    int device = device_set;
    return device == AS_THE_ENVIRONMENT_SAYS ? environment()->device : device;
}

crout_status crout_lapack_set_device(int device)
{
    crout_context *trial = NULL;
    if (device >= 0)
        gpu_sought = true;
    crout_status status = crout_context_create(device, &trial);
    crout_context_free(trial);
    if (status == CROUT_OK)
        device_set = device;
    return status;
}

/* CUDA doesn't survive a fork. */
static void leave_gpu_to_parent(void)
{
    gpu_lost = gpu_sought;
}

__attribute__((constructor)) static void watch_for_forks(void)
{
    (void)pthread_atfork(NULL, NULL, leave_gpu_to_parent);
}

static bool is_large(int m, int n, int k)
{
    double threshold = (double)environment()->threshold, thinnest = threshold / THIN_DIVISOR;
    return threshold == 0 ||
           (m >= thinnest && n >= thinnest && k >= thinnest && (double)m * n * k >= threshold * threshold * threshold);
}

/* The GPU starts once the CPU has worked for about as long as that takes, which costs at most twice the best choice. */
static bool start_would_pay(int m, int n, int k)
{
    static _Atomic double work_so_far;
    double side = (double)environment()->threshold * STARTING_SIDE, before = work_so_far, work = (double)m * n * k;
    while (!atomic_compare_exchange_weak(&work_so_far, &before, before + work))
        ;
    return side == 0 || before + work >= side * side * side;
}

static bool has_device(int m, int n, int k)
{
    int device = chosen_device();
    if (device == CROUT_CPU)
        return true;
    if (device == CROUT_AUTO && !gpu_sought && !start_would_pay(m, n, k))
        return false;
    gpu_sought = true;
    if (!gpu_lost && device == CROUT_AUTO && crout_gpu_count() == 0)
        gpu_lost = true;
    return !gpu_lost;
}

/* crout takes a call that found no GPU only if the system has no library for it. */
static bool works_on_cpu(void)
{
    int device = chosen_device();
    return gpu_lost || device == CROUT_CPU || (device == CROUT_AUTO && !gpu_sought);
}

static int working_device(void)
{
    int device = chosen_device();
    return works_on_cpu() ? CROUT_CPU : device >= 0 ? device : crout_default_gpu();
}

static double seconds_at(crout_rates rates, crout_type type, double m, double n, double k)
{
    double operations = (is_complex(type) ? 8 : 2) * m * n * k,
           bytes = (m * k + k * n + m * n) * (double)crout_type_size(type);
    return operations / (is_single(type) ? rates.f32_operations : rates.f64_operations) + bytes / rates.transfer_bytes;
}

/* A card with slow FP64 or a slow link can lose to the CPU at any size. If the rates can't be had, the attempt will
 * say why. */
static bool cpu_is_faster(crout_type type, int m, int n, int k)
{
    workspace *w = chosen_device() == CROUT_AUTO && environment()->threshold > 0 ? own_workspace() : NULL;
    crout_rates cpu, gpu;
    return w && crout_estimate_rates(w->context, CROUT_CPU, &cpu) == CROUT_OK &&
           crout_estimate_rates(w->context, crout_default_gpu(), &gpu) == CROUT_OK &&
           seconds_at(cpu, type, m, n, k) <= seconds_at(gpu, type, m, n, k);
}

bool is_passed_on(routine r, int m, int n, int k)
{
    if ((is_large(m, n, k) && !inside_crout && has_device(m, n, k) && !cpu_is_faster(r.type, m, n, k)) ||
        !system_routine(r))
        return false;
    count_call(r, PASSED_ON);
    return true;
}

/* Copies the spare matrix, or one triangle of it, to A. It doesn't use crout_copy, because it must not fail. */
static void copy_back(crout_view spare, crout_view a, char uplo)
{
    size_t entry = crout_type_size(a.type);
    for (int64_t j = 0; j < a.cols; j++) {
        int64_t first = uplo == 'L' ? j : 0, end = uplo == 'U' ? j + 1 : a.rows;
        memcpy((char *)a.data + (first + j * a.col_stride) * entry,
               (const char *)spare.data + (first + j * a.rows) * entry, (end - first) * entry);
    }
}

typedef struct trial {
    crout_status status;
    const char *problem;
    int device;
} trial;

/* With `undoes`, anything but success leaves `overwritten` as it was. */
static trial try_work(crout_work *work, const void *call, crout_view overwritten, char uplo, bool undoes)
{
    workspace *w = own_workspace();
    bool saves = overwritten.rows > 0 && overwritten.cols > 0;
    crout_view saved = w && saves ? take_spare(w, overwritten) : overwritten;
    if (!w || (saves && !saved.data))
        return (trial){CROUT_NO_MEMORY, "not enough host memory for a copy of the output", CROUT_CPU};

    crout_status status = crout_set(w->context, CROUT_SETTING_DEVICE, working_device());
    if (status == CROUT_OK && saves && uplo == IN_PLACE)
        status = crout_copy(w->context, overwritten, saved);
    if (status == CROUT_OK) {
        status = work(w->context, call, saved);
        bool stands = status == CROUT_OK || !undoes;
        if (saves && (uplo == IN_PLACE ? !stands : stands))
            copy_back(saved, overwritten, uplo);
    }
    release_spare(w);
    crout_statistics statistics = {.device = CROUT_CPU};
    (void)crout_get_statistics(w->context, &statistics);
    return (trial){status, crout_last_error(), statistics.device};
}

/* Tells the user, once, of a failure that will slow the run. Bad matrices and overlapping operands get no message. */
static void note_failure(routine r, trial t)
{
    static atomic_bool told[2];
    if (t.status <= CROUT_BAD_ARGUMENT)
        return;
    bool lasts = t.status != CROUT_NO_MEMORY && !works_on_cpu();
    if (lasts)
        gpu_lost = true;
    if (!atomic_exchange(&told[lasts], true))
        say("%s: %s; the system's library takes %s", symbol_of(r).text, t.problem,
            lasts ? "all calls from here on" : "such calls");
}

static outcome attempt_into(routine r, crout_work *work, const void *call, crout_view overwritten, char uplo)
{
    bool can_give_back = system_routine(fortran_form(r));
    trial t = {CROUT_BAD_ARGUMENT, "crout's BLAS called back into crout", CROUT_CPU};
    if (!inside_crout) {
        /* The program may trap floating-point exceptions, or test for them as NumPy does. */
        fenv_t floating_point;
        (void)feholdexcept(&floating_point);
        inside_crout = true;
        t = try_work(work, call, overwritten, uplo, can_give_back);
        inside_crout = false;
        (void)fesetenv(&floating_point);
    }
    if (t.status == CROUT_OK || (t.status < CROUT_BAD_ARGUMENT && !can_give_back))
        return t.device == CROUT_CPU ? ON_CPU : ON_GPU;
    if (!can_give_back) {
        say("%s: %s; and the system has no library to take the call", symbol_of(r).text, t.problem);
        abort();
    }
    note_failure(r, t);
    return GIVEN_BACK;
}

outcome attempt(routine r, crout_work *work, const void *call, crout_view overwritten)
{
    return attempt_into(r, work, call, overwritten, IN_PLACE);
}

bool triangle_done_by_crout(routine r, crout_work *work, const void *call, crout_view a, char uplo)
{
    outcome how = attempt_into(r, work, call, a, uplo);
    count_call(r, how);
    return how != GIVEN_BACK;
}

bool done_by_crout(routine r, crout_work *work, const void *call, crout_view overwritten)
{
    return triangle_done_by_crout(r, work, call, overwritten, IN_PLACE);
}
