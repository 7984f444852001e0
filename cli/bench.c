/* The bench command: times the main operations on a GPU and on the CPU, checks every result, and prints a table.
 * Each case grows until the slower device would take too long, so that the whole stays under a minute on any machine.
 */
#include "bench.h"

#include <inttypes.h>
#include <math.h>

enum { FIRST_ORDER = 256, LAST_ORDER = 8192, BATCH_ORDER = 16, FIRST_COUNT = 512, LAST_COUNT = 1 << 18, SIDES = 2 };
enum { MAX_REPEATS = 9, MEMORY_SHARE = 16 /* one operand takes no more than this part of a device's memory */ };

/* A case grows by 8 times the work at a step, while that would keep a run under MAX_RUN_SECONDS. */
static const double GROWTH = 8, MAX_RUN_SECONDS = 0.8, REPEAT_SECONDS = 0.15;

typedef struct bench_case {
    const char *name;
    bench_operation operation;
    crout_type type;
    bool is_batch, from_host;
} bench_case;

static const bench_case CASES[] = {{"Product", BENCH_PRODUCT, CROUT_F32, false, false},
                                   {"Product", BENCH_PRODUCT, CROUT_F64, false, false},
                                   {"LU", BENCH_LU, CROUT_F32, false, false},
                                   {"LU", BENCH_LU, CROUT_F64, false, false},
                                   {"Inverse", BENCH_INVERSE, CROUT_F32, false, false},
                                   {"Inverse", BENCH_INVERSE, CROUT_F64, false, false},
                                   {"Checked solve from host memory", BENCH_SOLVE, CROUT_F64, false, true},
                                   {"Batch of inverses", BENCH_INVERSE, CROUT_F32, true, false},
                                   {"Batch of solves", BENCH_SOLVE, CROUT_F64, true, false}};

/* The matrices of one run. All are freed together. */
typedef struct workspace {
    bench_operands host, placed;
    crout_view factors, pivots;
} workspace;

typedef struct timing {
    double seconds, operations;
    bool right;
} timing;

static bool allocate_like(session *s, int device, crout_view like, crout_view *made)
{
    return succeeded(s, crout_allocate(device, like.type, like.rows, like.cols, like.count, made));
}

static bool make_operands(session *s, const bench_case *c, int64_t order, int64_t count, bench_operands *o)
{
    int64_t columns = c->operation == BENCH_PRODUCT ? order : 1;
    uint64_t state = 1;
    if (!succeeded(s, crout_allocate(CROUT_CPU, c->type, order, order, count, &o->a)) ||
        !succeeded(s, crout_allocate(CROUT_CPU, c->type, order, columns, count, &o->b)))
        return false;
    fill_randomly(o->a, &state, 0);
    fill_randomly(o->b, &state, 0);
    return true;
}

static void free_operands(bench_operands o)
{
    crout_free(o.a);
    crout_free(o.b);
    crout_free(o.x);
}

/* A verdict is no failure here: among many random matrices a few are nearly singular, and the check judges them. */
static bool ran(session *s, crout_status status)
{
    return status < CROUT_BAD_ARGUMENT || succeeded(s, status);
}

static crout_status perform(crout_context *context, bench_operation operation, const workspace *w)
{
    bench_operands o = w->placed;
    switch (operation) {
    case BENCH_PRODUCT: return crout_mul(context, o.a, o.b, o.x);
    case BENCH_LU: return crout_lu(context, o.a, w->factors, w->pivots, NULL);
    case BENCH_SOLVE: return crout_solve(context, o.a, o.b, o.x, NULL);
    case BENCH_INVERSE: break;
    }
    return crout_inv(context, o.a, o.x, NULL);
}

static bool place(session *s, const bench_case *c, int device, workspace *w)
{
    crout_view a = w->host.a, result = c->operation == BENCH_INVERSE ? a : w->host.b;
    return allocate_like(s, CROUT_CPU, result, &w->host.x) && allocate_like(s, device, result, &w->placed.x) &&
           allocate_like(s, device, a, &w->placed.a) && allocate_like(s, device, w->host.b, &w->placed.b) &&
           succeeded(s, crout_copy(s->context, a, w->placed.a)) &&
           succeeded(s, crout_copy(s->context, w->host.b, w->placed.b)) &&
           (c->operation != BENCH_LU || (allocate_like(s, device, a, &w->factors) &&
                                         succeeded(s, crout_allocate(device, CROUT_I32, a.rows, 1, 1, &w->pivots))));
}

/* Keeps the best of the runs. The first may load kernels and take memory, so there are at least two. */
static bool repeat(session *s, bench_operation operation, const workspace *w, timing *t)
{
    double first = seconds_now();
    for (int run = 0; run < 2 || (run < MAX_REPEATS && seconds_now() - first < REPEAT_SECONDS); run++) {
        double start = seconds_now();
        if (!ran(s, perform(s->context, operation, w)) || !ran(s, crout_wait(s->context)))
            return false;
        t->seconds = fmin(t->seconds, seconds_now() - start);
    }
    crout_statistics statistics;
    bool known = succeeded(s, crout_get_statistics(s->context, &statistics));
    t->operations = known ? statistics.operations : NAN;
    return known;
}

static timing time_on(session *s, const bench_case *c, int device, bench_operands given)
{
    workspace w = {.host = given};
    timing t = {INFINITY, NAN, false};
    t.right = succeeded(s, crout_set(s->context, CROUT_SETTING_DEVICE, device)) &&
              succeeded(s, crout_set(s->context, CROUT_SETTING_CHECK, c->from_host)) &&
              place(s, c, c->from_host ? CROUT_CPU : device, &w) && repeat(s, c->operation, &w, &t) &&
              (c->operation != BENCH_LU ||
               ran(s, crout_lu_solve(s->context, 0, w.factors, w.pivots, w.placed.b, w.placed.x, NULL))) &&
              succeeded(s, crout_copy(s->context, w.placed.x, w.host.x)) && is_right(c->operation, w.host);
    crout_free(w.host.x);
    free_operands(w.placed);
    crout_free(w.factors);
    crout_free(w.pivots);
    return t;
}

static void print_row(FILE *to, const bench_case *c, int64_t order, int64_t count, const timing *times, int sides)
{
    (void)fprintf(to, "| %s | %s | %" PRId64, c->name, crout_type_name(c->type), order);
    (void)fprintf(to, count > 1 ? " (%" PRId64 " of them) |" : " |", count);
    for (int side = sides - 1; side >= 0; side--)
        (void)fprintf(to, " %.4g | %.0f |", 1e3 * times[side].seconds,
                      times[side].operations / times[side].seconds / 1e9);
    if (sides == SIDES)
        (void)fprintf(to, " %.1f |", times[0].seconds / times[1].seconds);
    (void)fprintf(to, " %s |\n", !times[0].right ? "WRONG on the CPU" : !times[sides - 1].right ? "WRONG" : "right");
}

/* `devices` has the CPU, and then the GPU if there are two sides. Returns whether the results were right. */
static bool run_case(session *s, const bench_case *c, const int *devices, int sides, double max_bytes)
{
    int64_t order = c->is_batch ? BATCH_ORDER : FIRST_ORDER, count = c->is_batch ? FIRST_COUNT : 1;
    for (;; order *= c->is_batch ? 1 : 2, count *= c->is_batch ? (int64_t)GROWTH : 1) {
        bench_operands given = {0};
        timing times[SIDES] = {0};
        for (int side = 0; side < sides && s->exit_code == 0 && (side > 0 || make_operands(s, c, order, count, &given));
             side++)
            times[side] = time_on(s, c, devices[side], given);
        free_operands(given);
        if (s->exit_code != 0)
            return false;
        bool right = times[0].right && times[sides - 1].right;
        double next_bytes = GROWTH * (double)(order * order * count) * (double)crout_type_size(c->type);
        if (!right || order == LAST_ORDER || count == LAST_COUNT || next_bytes > max_bytes ||
            GROWTH * fmax(times[0].seconds, times[1].seconds) > MAX_RUN_SECONDS) {
            print_row(s->lines.stream, c, order, count, times, sides);
            return right;
        }
    }
}

bool run_bench(session *s)
{
    int asked = s->request.device, devices[SIDES] = {CROUT_CPU, asked == CROUT_AUTO ? crout_default_gpu() : asked};
    int sides = asked == CROUT_CPU || crout_gpu_count() == 0 ? 1 : SIDES;
    double max_bytes = INFINITY;
    for (int side = 0; side < sides; side++) {
        crout_device_info info;
        if (!succeeded(s, crout_describe_device(devices[side], &info)))
            return false;
        max_bytes = fmin(max_bytes, (double)info.memory_bytes / MEMORY_SHARE);
    }
    (void)fputs("```\n", s->lines.stream);
    describe_devices(s);
    (void)fprintf(s->lines.stream,
                  "```\n\n| Work | Type | n |%s CPU, ms | GFLOP/s |%s Result |\n| --- | --- |%s --- |\n",
                  sides == SIDES ? " GPU, ms | GFLOP/s |" : "", sides == SIDES ? " Times the CPU |" : "",
                  sides == SIDES ? " --: | --: | --: | --: | --: | --: |" : " --: | --: | --: |");
    /* The progress of single calls would hide that of the whole. */
    (void)crout_set_progress(s->context, NULL, NULL);
    bool all_right = true;
    size_t total = sizeof CASES / sizeof *CASES;
    for (size_t i = 0; i < total && s->exit_code == 0; i++) {
        show_progress("measuring", (double)i / (double)total);
        all_right &= run_case(s, &CASES[i], devices, sides, max_bytes);
    }
    if (s->exit_code != 0)
        return false;
    if (sides == SIDES)
        (void)fprintf(s->lines.stream,
                      "\nThe GPU is cuda:%d, and the data is in its memory unless the row says otherwise.\n",
                      devices[1]);
    return write_lines(s) &&
           (all_right || stop(s, CROUT_DEVICE_FAILED, "a result was wrong; please report this table"));
}
