/* A model of each device's time. It is fitted to timings of an H100 and its 16 cores with AVX-512, and scaled by the
 * speeds of the devices at hand. */
#include "dispatch/cost_model.h"

#include "algorithms/product.h"
#include "cpu/kernels.h"
#include "cpu/pool.h"
#include "cpu/small.h"

#include <stdatomic.h>

enum {
    MIN_IN_LANES = 4,               /* fewer small checked matrices than this take the CPU just as long */
    MAX_MEMORY_BOUND_ORDER = 1024,  /* past this order, arithmetic hides more and more of the time spent on memory */
    MIN_SLOWED_PRODUCT_ORDER = 512, /* from here on, a product on the CPU takes PRODUCT_SLOWDOWN times as long */
    MAX_QUICKLY_CHECKED_ORDER = 64, /* past this, the fused kernels check and refine quickly only in f32 */
    PLAIN_COLUMNS = 200, /* the panels and leaves do about this many columns' share of the work, without tensor cores */
    SLOWLY_COPIED_BYTES = 1 << 20 /* the start of a copy, which overlaps with nothing */
};

static const double STARTUP_SECONDS = 0.38, MIN_GPU_CALL_SECONDS = 30e-6, STREAMED_STEP_SECONDS = 50e-6;
static const double SLOW_BYTE_SECONDS = 4e-11, STAGED_BYTES_PER_THREAD_SECOND = 5e9;
static const double USEFUL_SHARE_OF_THREADS = 0.8, PRODUCT_SLOWDOWN = 1.4;

/* How many times as long the CPU's arithmetic takes with narrower vectors. */
static const double VECTOR_SLOWDOWNS[SET_COUNT] = {[SET_PORTABLE] = 4, [SET_AVX2] = 1.6, [SET_AVX512] = 1};

typedef struct kernel_costs {
    double byte;      /* on one thread */
    double fork_join; /* starting and joining the threads */
} kernel_costs;

/* All are in seconds, except the order. An operation in double precision counts as two. */
typedef struct cost_fit {
    struct {
        double operation; /* on one thread */
        kernel_costs in_lanes, larger;
        double order_per_thread; /* the order that one matrix needs for each thread that it keeps busy */
    } cpu;
    struct {
        double call, column, unfused, operation;
    } gpu;
} cost_fit;

static const cost_fit PRODUCT = {{1.2e-11, {1.3e-10, 28e-6}, {8.6e-11, 28e-6}, 24}, {37e-6, 0, 9e-6, 4e-15}};
static const cost_fit TRIANGLE = {{2e-11, {1.6e-10, 42e-6}, {8.4e-11, 62e-6}, 27}, {69e-6, 0.018e-6, 4e-6, 1.9e-14}};
static const cost_fit FACTORS = {{2.1e-11, {2.5e-10, 48e-6}, {2.6e-10, 74e-6}, 200}, {51e-6, 0.55e-6, 9e-6, 2.5e-14}};
static const cost_fit CHECKED_FACTORS = {{2.3e-11, {5.2e-10, 42e-6}, {1.7e-9, 300e-6}, 170},
                                         {30e-6, 1e-6, 250e-6, 4.6e-14}};
static const cost_fit INVERSE = {{2.3e-11, {3e-10, 51e-6}, {3.3e-10, 56e-6}, 130}, {32e-6, 0.66e-6, 54e-6, 3e-14}};
static const cost_fit CHECKED_INVERSE = {{2.3e-11, {4e-10, 55e-6}, {8e-10, 130e-6}, 130},
                                         {35e-6, 0.95e-6, 55e-6, 3.3e-14}};
static const cost_fit MODULAR_FACTORS = {{1.8e-11, {1.3e-10, 28e-6}, {1.3e-10, 300e-6}, 8},
                                         {60e-6, 1.2e-6, 20e-6, 2e-14}};

job_cost cost_like_product(const job *j, bool checked)
{
    (void)checked;
    return (job_cost){&PRODUCT, j->operations};
}

job_cost cost_like_substitution(const job *j, bool checked)
{
    (void)checked;
    return (job_cost){&TRIANGLE, j->operations};
}

job_cost cost_like_unchecked_factoring(const job *j, bool checked)
{
    (void)checked;
    return (job_cost){&FACTORS, j->operations};
}

job_cost cost_like_factoring(const job *j, bool checked)
{
    return (job_cost){checked ? &CHECKED_FACTORS : &FACTORS, j->operations};
}

job_cost cost_like_inverse(const job *j, bool checked)
{
    return (job_cost){checked ? &CHECKED_INVERSE : &INVERSE, j->operations};
}

/* The work is in double precision whatever A's type is, and small matrices take scalar steps, which count for more. */
job_cost cost_like_modular_factoring(const job *j, bool checked)
{
    (void)checked;
    view a = j->operands[0].view;
    return (job_cost){&MODULAR_FACTORS, j->operations * (is_single(a.type) ? 2 : 1) * (1 + 400 / ((double)a.rows + 8))};
}

typedef struct workload {
    const cost_fit *fit;
    int type;
    double order, count, bytes, operations;
} workload;

static workload workload_of(const job *j, bool checked)
{
    view a = j->operands[0].view;
    job_cost cost = j->operation->cost(j, checked);
    workload w = {
        cost.fit,       is_integer(a.type) ? CROUT_F64 : a.type, (double)larger(a.rows, a.cols), (double)j->count, 0,
        cost.operations};
    for (int i = 0; i < j->operand_count; i++)
        w.bytes += (double)packed_bytes(distinct_members(j->operands[i].view));
    w.operations *= is_single(a.type) ? 1 : 2;
    return w;
}

static double cpu_seconds(workload w)
{
    bool in_lanes = w.order <= MAX_EDGE_IN_LANES;
    kernel_costs kernel = in_lanes ? w.fit->cpu.in_lanes : w.fit->cpu.larger;
    double serial = w.operations * w.fit->cpu.operation * VECTOR_SLOWDOWNS[chosen_instruction_set()];
    if (w.fit == &PRODUCT && w.order >= MIN_SLOWED_PRODUCT_ORDER)
        serial *= PRODUCT_SLOWDOWN;
    serial += w.bytes * kernel.byte * (w.fit == &PRODUCT ? 1 : fmin(1, MAX_MEMORY_BOUND_ORDER / w.order));
    if (in_lanes && (w.fit == &CHECKED_FACTORS || w.fit == &CHECKED_INVERSE))
        serial *= fmax(1, MIN_IN_LANES / w.count);
    if (serial < kernel.fork_join)
        return serial;
    double threads =
        fmin(USEFUL_SHARE_OF_THREADS * available_threads(), w.count * fmax(1, w.order / w.fit->cpu.order_per_thread));
    return fmin(serial, kernel.fork_join + serial / threads);
}

device_speeds cpu_speeds(void)
{
    double slowdown = PRODUCT_SLOWDOWN * VECTOR_SLOWDOWNS[chosen_instruction_set()];
    double rate = fmax(1, USEFUL_SHARE_OF_THREADS * available_threads()) / (PRODUCT.cpu.operation * slowdown);
    return (device_speeds){.products = {rate, rate / 2}, .plain = {rate, rate / 2}};
}

double staged_bytes_per_second(const device_speeds *gpu)
{
    return fmin(gpu->link_bytes, available_threads() * STAGED_BYTES_PER_THREAD_SECOND);
}

/* The time that a limit on the GPU's memory adds: more steps and, if a member doesn't fit, panels that are uploaded
 * again and again. */
static double streaming_seconds(workload w, const device_speeds *gpu, double limit)
{
    double entry = (double)entry_bytes(w.type), again = 0;
    if (w.bytes <= limit)
        return 0;
    if (w.bytes / w.count > limit) {
        double multiply_adds = w.operations / (is_single(w.type) ? 1 : 2) / multiply_add_cost(w.type);
        double uses_per_transfer = w.fit == &PRODUCT ? sqrt(limit / entry) / 4 : limit / entry / w.order / 1.2;
        again = multiply_adds * entry / uses_per_transfer;
    }
    return again / staged_bytes_per_second(gpu) + (w.bytes + again) / (limit / 12) * STREAMED_STEP_SECONDS;
}

/* The time that the arithmetic takes beyond an H100's, which the fits hold already. */
static double slower_arithmetic_seconds(workload w, const device_speeds *gpu, bool fused)
{
    double in_plain = fused ? 1 : w.fit == &PRODUCT ? 0 : fmin(1, PLAIN_COLUMNS / w.order);
    double plain = 1 / rate_for(gpu->plain, w.type) - 1 / rate_for(H100_SPEEDS.plain, w.type);
    double products = 1 / rate_for(gpu->products, w.type) - 1 / rate_for(H100_SPEEDS.products, w.type);
    return w.operations / (is_single(w.type) ? 1 : 2) *
           (in_plain * fmax(0, plain) + (1 - in_plain) * fmax(0, products));
}

static double gpu_seconds(workload w, const device_speeds *gpu, size_t limit)
{
    bool checks_slowly = w.fit == &CHECKED_FACTORS && w.type != CROUT_F32 && w.order > MAX_QUICKLY_CHECKED_ORDER;
    bool fused = w.order <= gpu->max_fused_order[w.type] && !checks_slowly;
    double columns = w.order * w.fit->gpu.column;
    double latency = w.fit->gpu.call + (fused ? columns / 2 : gpu->latency * (columns + w.fit->gpu.unfused));
    double copies = w.bytes / staged_bytes_per_second(gpu) + fmin(w.bytes, SLOWLY_COPIED_BYTES) * SLOW_BYTE_SECONDS;
    double arithmetic = w.operations * w.fit->gpu.operation + slower_arithmetic_seconds(w, gpu, fused);
    return latency + copies + arithmetic + (limit ? streaming_seconds(w, gpu, (double)limit) : 0);
}

/* No one can know how many calls will follow, so the GPU is started once it would have paid for its start. A start may
 * fail, as on a full card, and then the next one has to be earned too. */
static bool startup_has_paid(double saving)
{
    static _Atomic int64_t microseconds_forgone;
    int64_t more = (int64_t)(fmin(saving, STARTUP_SECONDS) * 1e6);
    bool has_paid = (double)(atomic_fetch_add(&microseconds_forgone, more) + more) >= floor(STARTUP_SECONDS * 1e6);
    if (has_paid)
        atomic_store(&microseconds_forgone, 0);
    return has_paid;
}

double seconds_saved_on_gpu(const job *j, bool checked, const device_speeds *gpu, size_t limit)
{
    if (j->operations == 0)
        return 0;
    workload w = workload_of(j, checked);
    double cpu = cpu_seconds(w);
    return cpu < MIN_GPU_CALL_SECONDS ? 0 : cpu - gpu_seconds(w, gpu, limit);
}

/* Asking the driver about the card is a good part of the start, so until that has paid the card counts as an H100. */
int fastest_device(const crout_context *context, const job *j)
{
    bool checked = context->check != 0, has_looked = cuda_has_looked();
    double saving = seconds_saved_on_gpu(j, checked, &H100_SPEEDS, context->gpu_memory);
    if (saving <= 0 || (!has_looked && !startup_has_paid(saving)))
        return CROUT_CPU;
    int device = cuda_default_device();
    if (device == CROUT_CPU)
        return CROUT_CPU;
    device_speeds speeds = cuda_speeds(device, context->settings);
    saving = seconds_saved_on_gpu(j, checked, &speeds, context->gpu_memory);
    return saving > 0 && (cuda_started() || !has_looked || startup_has_paid(saving)) ? device : CROUT_CPU;
}
