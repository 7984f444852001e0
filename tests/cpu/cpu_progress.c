/* Listening to long work on the CPU, and cancelling it. The clock is taken out: every chance to report is used. */
#include "support/harness.h"

#include "base/progress.h"
#include "cpu/use_threads.h"

#include <pthread.h>

typedef struct listener {
    pthread_t caller;
    int64_t calls, cancel_at;
    double fraction;
} listener;

static int listen(const char *doing, double fraction, void *data)
{
    listener *l = data;
    EXPECT(pthread_equal(pthread_self(), l->caller));
    expect(fraction >= l->fraction && fraction <= 1, "%s went from %g to %g", doing, l->fraction, fraction);
    l->fraction = fraction;
    return ++l->calls == l->cancel_at;
}

static void restore_clock(void *unused)
{
    (void)unused;
    make_reports_due(false);
}

/* `cancel_at` is the number of the call that cancels, or 0 for none. */
static listener *new_listener(int64_t cancel_at)
{
    listener *l = case_memory(sizeof *l);
    *l = (listener){.caller = pthread_self(), .cancel_at = cancel_at};
    make_reports_due(true);
    at_case_end(restore_clock, NULL);
    crout_set_progress(ctx, listen, l);
    return l;
}

/* With several threads the number of reports varies, so a run may end before the one that would cancel it. */
static void expect_to_stop_anywhere(const trial *t, int64_t reports)
{
    for (int round = 0; round < 6; round++) {
        listener *l = new_listener(round == 0 ? 1 : draw_between(1, reports));
        crout_status status = run_trial(ctx, t, NULL);
        expect_status(l->calls >= l->cancel_at ? CROUT_CANCELLED : CROUT_OK, status);
        EXPECT(l->calls <= l->cancel_at && l->calls > 0);
    }
}

static void try_listening(trial t, int threads)
{
    place_trial(&t, ANY_DENSE);
    use_threads(threads);
    if (!expect_ok(run_trial(ctx, &t, NULL)))
        return;
    wide unheard = fetched(t.result);
    listener *l = new_listener(0);
    expect_ok(run_trial(ctx, &t, NULL));
    expect_same_bits(fetched(t.result), unheard, "the result with a listener");
    if (!EXPECT(l->calls > 0))
        return;
    expect_to_stop_anywhere(&t, l->calls);
    crout_set_progress(ctx, NULL, NULL);
    expect_ok(run_trial(ctx, &t, NULL));
    expect_same_bits(fetched(t.result), unheard, "the result after a cancelled call");
}

TEST(every_operation_can_be_cancelled_anywhere, ON_CPU)
{
    const int shapes[][2] = {{3, 12000}, {40, 60}, {140, 5}, {330, 1}};
    FOR_EACH (s, shapes)
        FOR_EACH_TRIAL (kind)
            for (int threads = 1; threads <= MANY_THREADS; threads += MANY_THREADS - 1) {
                /* That trial is two calls, each with fractions of its own. */
                if (kind == TRY_LU_SOLVE || !begin_case(300, "%s, %d threads", trial_names[kind], threads))
                    continue;
                crout_set(ctx, CROUT_SETTING_CHECK, (int64_t)(draw_bits() % 2));
                int type = draw_bits() % 2 ? CROUT_F64 : CROUT_C128;
                try_listening(trial_data(kind, type, shapes[s][0], shapes[s][0], shapes[s][1]), threads);
            }
}

TEST(thin_factors_can_be_cancelled_anywhere, ON_CPU)
{
    const int shapes[][2] = {{40000, 5}, {20000, 20}, {5, 40000}, {40, 17000}};
    FOR_EACH (s, shapes)
        for (int threads = 1; threads <= MANY_THREADS; threads += MANY_THREADS - 1)
            if (begin_case(600, "lu, %d threads", threads))
                try_listening((trial){.kind = TRY_LU, .a = uniform_matrix(CROUT_F64, shapes[s][0], shapes[s][1], 1)},
                              threads);
}

typedef enum other_call { MIXED_SOLVE, RCOND, NORM, KEEP_FACTORS, OTHER_CALLS } other_call;

static crout_status make_other_call(other_call call, const trial *t)
{
    view number = block(t->result, 0, 0, 1, 1);
    crout_factors *factors = NULL;
    crout_status status = CROUT_OK;
    switch (call) {
    case MIXED_SOLVE: return run_trial(ctx, t, NULL);
    case RCOND: return crout_rcond(ctx, t->in_a, number, NULL);
    case NORM: return crout_norm(ctx, CROUT_NORM_FROBENIUS, t->in_a, number);
    case KEEP_FACTORS: status = crout_factor(ctx, t->in_a, &factors, NULL); break;
    case OTHER_CALLS: break;
    }
    EXPECT((factors != NULL) == (status == CROUT_OK));
    crout_factors_free(factors);
    return status;
}

TEST(checks_can_be_cancelled_at_each_report, ON_CPU | ON_CPU_SHRUNK)
{
    for (other_call call = 0; call < OTHER_CALLS; call++) {
        if (!begin_case(130, "call %d", call))
            continue;
        trial t = placed_trial(TRY_SOLVE, CROUT_F64, 40, 2, 16, ANY_DENSE);
        use_threads(1);
        crout_set(ctx, CROUT_SETTING_CHECK, 1);
        crout_set(ctx, CROUT_SETTING_MIXED, call == MIXED_SOLVE);
        listener *whole = new_listener(0);
        expect_ok(make_other_call(call, &t));
        EXPECT(whole->calls > 0);
        for (int64_t report = 1; report <= whole->calls; report += 1 + whole->calls / 200) {
            listener *l = new_listener(report);
            expect_status(CROUT_CANCELLED, make_other_call(call, &t));
            EXPECT(l->calls == report);
        }
    }
}

static view zeros(int64_t rows, int64_t cols, int64_t count)
{
    view a = shaped(CROUT_F64, rows, cols, count, false);
    a.data = case_memory((size_t)packed_bytes(a));
    return a;
}

static view identities(int64_t rows, int64_t cols, int64_t count)
{
    view a = zeros(rows, cols, count);
    for (int64_t member = 0; member < count; member++)
        for (int64_t i = 0; i < smaller(rows, cols); i++)
            *(double *)entry_address(a, i, i, member) = 1;
    return a;
}

/* Begins a case on one thread, where the number of reports is fixed. */
static listener *begin_counting(const char *label)
{
    if (!begin_case(1100, "%s", label))
        return NULL;
    use_threads(1);
    return new_listener(0);
}

static void expect_reports(const listener *l, crout_status status, int64_t least, double fraction)
{
    expect_ok(status);
    expect(l->calls >= least && l->fraction >= fraction, "%lld reports came, up to %g", (long long)l->calls,
           l->fraction);
}

/* A step that took no breaks would report only before and after. */
TEST(long_steps_take_breaks, ON_CPU)
{
    const int64_t many = 1 << 20;
    listener *l = NULL;
    if ((l = begin_counting("rconds")))
        expect_reports(l, crout_rcond(ctx, identities(3, 3, many / 8), zeros(1, 1, many / 8), NULL), 50, 0.5);
    if ((l = begin_counting("fused inverses")))
        expect_reports(l, crout_inv(ctx, identities(3, 3, many / 2), zeros(3, 3, many / 2), NULL), 10, 0.9);
    if ((l = begin_counting("a sum of crossed layouts"))) {
        view a = zeros(3400, 3400, 1), c = zeros(3400, 3400, 1);
        expect_reports(l, crout_add(ctx, a, transposed(a), c), 6, 0.9);
    }
    if ((l = begin_counting("a dot product")))
        expect_reports(l, crout_mul(ctx, zeros(1, 4 * many, 1), zeros(4 * many, 1, 1), zeros(1, 1, 1)), 10, 0.9);
    if ((l = begin_counting("a wide product")))
        expect_reports(l, crout_mul(ctx, zeros(3, 3, 1), zeros(3, many, 1), zeros(3, many, 1)), 10, 0.9);
    if ((l = begin_counting("a wide solve"))) {
        view b = zeros(4, many, 1);
        expect_reports(l, crout_solve_triangular(ctx, CROUT_LOWER, identities(4, 4, 1), b, b, NULL), 20, 0.9);
    }
    if ((l = begin_counting("one LU"))) {
        view a = identities(500, 500, 1);
        expect_reports(l, crout_lu(ctx, a, a, pivots_for(wide_zeros(CROUT_F64, 500, 500, 1)), NULL), 30, 0.9);
    }
}

/* This is long enough for the BLAS to get it in several calls. Small integers keep every sum exact. */
TEST(a_product_cut_for_the_blas_is_whole, ON_CPU)
{
    if (!begin_case(1600, "mul"))
        return;
    const int64_t rows = 1030, cols = 1100, depth = 4200;
    view a = zeros(rows, depth, 1), b = zeros(depth, cols, 1), c = identities(rows, cols, 1);
    double weights = 0;
    for (int64_t k = 0; k < depth; k++) {
        for (int64_t i = 0; i < rows; i++)
            *(double *)entry_address(a, i, k, 0) = (double)(i * k);
        for (int64_t j = 0; j < cols; j++)
            *(double *)entry_address(b, k, j, 0) = (double)(j * (k % 7));
        weights += (double)(k * (k % 7));
    }
    listener *l = new_listener(0);
    expect_reports(l, crout_mul_scaled(ctx, crout_real(2), a, b, crout_real(3), c), 3, 0.9);
    for (int64_t j = 0; j < cols; j++)
        for (int64_t i = 0; i < rows; i++)
            EXPECT(*(double *)entry_address(c, i, j, 0) == 2 * weights * (double)(i * j) + (i == j ? 3 : 0));
    new_listener(2);
    expect_status(CROUT_CANCELLED, crout_mul(ctx, a, b, c));
}

static int multiply_elsewhere(const char *doing, double fraction, void *data)
{
    (void)doing, (void)fraction;
    EXPECT(run_trial(NULL, data, NULL) == CROUT_OK);
    return 0;
}

TEST(a_listener_may_use_another_context, ON_CPU)
{
    if (!begin_case(200, "lu"))
        return;
    trial outer = placed_trial(TRY_LU, CROUT_F64, 200, 1, 1, ANY_DENSE);
    trial inner = placed_trial(TRY_MUL, CROUT_F64, 140, 140, 1, ANY_DENSE);
    use_threads(MANY_THREADS);
    new_listener(0);
    crout_set_progress(ctx, multiply_elsewhere, &inner);
    expect_trial(&outer);
    expect_trial_result(&inner);
}
