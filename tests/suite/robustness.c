/* Checked and mixed calls when memory runs short, and memory over many calls. */
#include "base/memory.h"
#include "support/harness.h"
#include "support/trust.h"

#include <malloc.h>

typedef enum call { SOLVE, MIXED_SOLVE, INVERSE, DETERMINANT, NORM, RCOND, KEPT_FACTORS, CALLS } call;

/* Two systems, of which the second is too hard for single-precision factors. */
typedef struct operands {
    wide a, b;
    view in_a, in_b, x, inverse, number;
} operands;

static operands operands_of(int64_t n)
{
    operands o = {.a = shuffled_matrix(CROUT_F64, n, 2), .b = uniform_matrix(CROUT_F64, n, 9, 2)};
    set_member(o.a, 1, conditioned_matrix(CROUT_F64, n, n, 1, 1e11));
    o.in_a = input_of(o.a, ANY_DENSE);
    o.in_b = input_of(o.b, ANY_DENSE);
    o.x = output_like(o.b, ANY_DENSE);
    o.inverse = output_like(o.a, ANY_DENSE);
    o.number = output_of(CROUT_F64, 1, 1, 2, BY_ROWS);
    return o;
}

static crout_status solve_with_kept_factors(crout_context *context, const operands *o)
{
    crout_factors *factors = NULL;
    crout_status status = crout_factor(context, o->in_a, &factors, NULL);
    if (status == CROUT_OK)
        status = crout_factors_inv(context, factors, o->inverse, NULL);
    if (status == CROUT_OK)
        status = crout_factors_solve(context, 0, factors, o->in_b, o->x, NULL);
    crout_factors_free(factors);
    return status;
}

static crout_status make_call(crout_context *context, call which, const operands *o)
{
    crout_set(context, CROUT_SETTING_CHECK, 1);
    crout_set(context, CROUT_SETTING_MIXED, which == MIXED_SOLVE);
    switch (which) {
    case INVERSE: return crout_inv(context, o->in_a, o->inverse, NULL);
    case DETERMINANT: return crout_det_plain(context, o->in_a, o->number, NULL);
    case NORM: return crout_norm(context, CROUT_NORM_FROBENIUS, o->in_a, o->number);
    case RCOND: return crout_rcond(context, o->in_a, o->number, NULL);
    case KEPT_FACTORS: return solve_with_kept_factors(context, o);
    default: return crout_solve(context, o->in_a, o->in_b, o->x, NULL);
    }
}

static view result_of(call which, const operands *o)
{
    return which == INVERSE ? o->inverse : which >= DETERMINANT && which <= RCOND ? o->number : o->x;
}

/* Under AddressSanitizer this stays at 0, and leaks are its to find. */
static size_t host_bytes_in_use(void)
{
    struct mallinfo2 heap = mallinfo2();
    return heap.uordblks + heap.hblkhd;
}

/* Once trimmed, the context must hold what it held before: a scratch slot that was never released would stay. */
static int64_t scratch_after_trim(void)
{
    crout_statistics statistics = {0};
    expect_ok(crout_trim(ctx));
    expect_ok(crout_get_statistics(ctx, &statistics));
    return statistics.scratch_bytes;
}

TEST(each_allocation_fails_in_turn, ON_EACH_PLACE | ON_CPU_SHRUNK | NOT_WHEN_SMALL)
{
    for (call which = SOLVE; which < CALLS; which++) {
        if (!begin_case(130, "call %d", which))
            continue;
        use_new_context();
        operands o = operands_of(130); /* too large for the fused kernels, which allocate nothing */
        view result = result_of(which, &o);
        expect_ok(make_call(ctx, which, &o));
        wide wanted = fetched(result);
        int shortages = 0;
        for (int64_t allowed = 0, failed = true; failed; allowed++) {
            refill(result, wide_zeros(CROUT_F64, result.rows, result.cols, 2));
            EXPECT(scratch_after_trim() == 0);
            fail_allocation_after(allowed);
            crout_status status = make_call(ctx, which, &o);
            failed = fail_allocation_after(-1) < 0;
            if (failed && status != CROUT_OK) {
                shortages += expect_status(CROUT_NO_MEMORY, status) && EXPECT(strstr(crout_last_error(), "memory"));
                status = make_call(ctx, which, &o);
            }
            if (expect_ok(status))
                expect_within(relative_error(fetched(result), wanted), 1e-9, "the change in the result");
        }
        EXPECT(shortages > 0);
    }
}

static void call_many_times(const operands *o, int calls, bool with_shortages)
{
    for (int i = 0; i < calls; i++) {
        if (with_shortages) {
            crout_trim(ctx);
            fail_allocation_after(i / CALLS % 40);
        }
        crout_status status = make_call(ctx, (call)(i % CALLS), o);
        fail_allocation_after(-1);
        if (!EXPECT(status == CROUT_OK || (with_shortages && status == CROUT_NO_MEMORY)))
            return;
    }
    expect_ok(crout_wait(ctx));
}

/* The allocator's own caches may grow a little, but by less than the smallest leak would in each round of calls. */
static void expect_no_growth(int calls, bool with_shortages)
{
    use_new_context();
    operands o = operands_of(6);
    crout_statistics before = {0}, after = {0};
    call_many_times(&o, with_shortages ? calls : 10 * CALLS, with_shortages);
    crout_get_statistics(ctx, &before);
    size_t in_use = host_bytes_in_use();
    call_many_times(&o, calls, with_shortages);
    crout_get_statistics(ctx, &after);
    expect_within((double)host_bytes_in_use() - (double)in_use, 16384, "the heap's growth");
    EXPECT(after.scratch_bytes == before.scratch_bytes);
}

TEST(no_growth_over_10000_calls, ON_EACH_PLACE | NOT_WHEN_SMALL)
{
    if (begin_case(6, "every call by turns"))
        expect_no_growth(10000, false);
}

TEST(no_leak_when_allocations_fail, ON_CPU | NOT_WHEN_SMALL)
{
    if (begin_case(6, "every call by turns"))
        expect_no_growth(100 * 40 * CALLS, true);
}
