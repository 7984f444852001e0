/* Batches of small matrices: pivots at every size, and checking member by member. */
#include "support/harness.h"

/* Runs of ones down each column, with the rows shuffled and signs drawn. Every minor is 0, 1 or -1, so elimination is
 * exact, and most pivots are tied. Many are zero. */
static wide unimodular_matrix(int type, int64_t rows, int64_t cols, int64_t count)
{
    wide a = wide_zeros(type, rows, cols, count);
    for (int64_t m = 0; m < count; m++) {
        for (int64_t j = 0; j < cols; j++)
            for (int64_t i = draw_between(0, rows - 1), last = draw_between(i, rows - 1); i <= last; i++)
                *at(a, i, j, m) = j % 3 ? 1 : -1;
        for (int64_t i = 0; i < rows; i++)
            for (int64_t j = 0, other = draw_between(i, rows - 1); j < cols; j++) {
                wide_number moved = *at(a, i, j, m);
                *at(a, i, j, m) = *at(a, other, j, m);
                *at(a, other, j, m) = -moved;
            }
    }
    return a;
}

/* LAPACK's unblocked LU of real entries, in place. */
static void factor_plainly(wide a, wide pivots)
{
    for (int64_t k = 0; k < pivots.rows; k++) {
        int64_t best = k;
        for (int64_t i = k; i < a.rows; i++)
            best = modulus_of(*at(a, i, k, 0)) > modulus_of(*at(a, best, k, 0)) ? i : best;
        *at(pivots, k, 0, 0) = (double)best;
        for (int64_t j = 0; j < a.cols; j++) {
            wide_number moved = *at(a, k, j, 0);
            *at(a, k, j, 0) = *at(a, best, j, 0);
            *at(a, best, j, 0) = moved;
        }
        for (int64_t i = k + 1; i < a.rows && *at(a, k, k, 0) != 0; i++) {
            *at(a, i, k, 0) /= creal(*at(a, k, k, 0));
            for (int64_t j = k + 1; j < a.cols; j++)
                *at(a, i, j, 0) -= *at(a, i, k, 0) * *at(a, k, j, 0);
        }
    }
}

static void expect_plain_lu(wide a, bool exact)
{
    view lu = output_like(a, ANY_LAYOUT), pivots = pivots_for(a);
    crout_status status = crout_lu(ctx, input_of(a, ANY_LAYOUT), lu, pivots, blank_reports(a.count));
    EXPECT(status == CROUT_OK || status == CROUT_SINGULAR);
    (void)crout_wait(ctx);
    wide wanted = wide_copy(a), wanted_pivots = wide_zeros(CROUT_F64, smaller(a.rows, a.cols), 1, a.count);
    for (int64_t m = 0; m < a.count; m++)
        factor_plainly(wide_member(wanted, m), wide_member(wanted_pivots, m));
    if (expect_equal(fetched(pivots), wanted_pivots, "pivots") && exact)
        expect_equal(fetched(lu), wanted, "LU");
}

TEST(tied_and_zero_pivots_follow_the_swaps, EVERYWHERE)
{
    for (int n = 1; n <= 128; n += 1 + n / 8)
        FOR_EACH_TYPE (type)
            if (begin_case(n, "lu"))
                expect_plain_lu(unimodular_matrix(type, n, draw_bits() % 2 ? n : draw_between(1, n + 9), 5), true);
}

TEST(the_last_bit_decides_a_pivot, EVERYWHERE)
{
    for (int n = 2; n <= 128; n += 1 + n / 4)
        FOR_EACH_TYPE (type)
            if (begin_case(n, "lu")) {
                wide a = wide_filled(type, n, 1, 9, 1);
                for (int64_t m = 0; m < a.count; m++)
                    *at(a, draw_between(0, n - 1), 0, m) = -1 - 2 * unit_roundoff(type);
                expect_plain_lu(a, false);
            }
}

enum { PLAIN, GRADED, NEARLY_SINGULAR, SINGULAR, NOT_FINITE, LAST_PLAIN, MEMBERS };

static void set_member(wide a, int64_t member, wide values)
{
    memcpy(at(a, 0, 0, member), values.entries, (size_t)entry_count(values) * sizeof(wide_number));
}

/* GRADED is PLAIN with its rows scaled, in B too, and scaled so that the determinant stays. */
static void spoil_members(trial t)
{
    int64_t n = t.a.rows;
    set_member(t.a, GRADED, wide_member(t.a, PLAIN));
    if (t.b.entries)
        set_member(t.b, GRADED, wide_member(t.b, PLAIN));
    for (int64_t i = 0; i < 2; i++) {
        for (int64_t j = 0; j < n; j++)
            *at(t.a, i, j, GRADED) *= i ? 0x1p40 : 0x1p-40;
        for (int64_t j = 0; t.b.entries && j < t.b.cols; j++)
            *at(t.b, i, j, GRADED) *= i ? 0x1p40 : 0x1p-40;
    }
    /* Dependent but for one last bit, which keeps the pivot from being zero. */
    set_member(t.a, NEARLY_SINGULAR, wide_identity(t.a.type, n));
    *at(t.a, 0, n - 1, NEARLY_SINGULAR) = *at(t.a, n - 1, 0, NEARLY_SINGULAR) = 1;
    *at(t.a, n - 1, n - 1, NEARLY_SINGULAR) = 1 - unit_roundoff(t.a.type);
    for (int64_t i = 0; i < n; i++)
        *at(t.a, i, 1, SINGULAR) = 0;
    *at(t.a, draw_between(0, n - 1), draw_between(0, n - 1), NOT_FINITE) = INFINITY;
}

static double exact_rcond(wide a)
{
    view inverse = output_like(a, BY_COLS);
    expect_ok(crout_inv(ctx, input_of(a, BY_COLS), inverse, NULL));
    return 1 / (wide_norm(a, 0) * wide_norm(fetched(inverse), 0));
}

static void expect_graded_result(const trial *t, wide result)
{
    wide got = wide_member(result, GRADED), plain = wide_member(t->a, PLAIN);
    if (t->kind == TRY_SOLVE) {
        expect_solution(plain, wide_member(t->b, PLAIN), got);
    } else if (t->kind == TRY_DET) {
        expect_determinants(plain, got, wide_member(fetched(t->log_magnitude), GRADED));
    } else {
        for (int64_t i = 0; i < got.rows; i++) {
            *at(got, i, 0, 0) *= 0x1p-40;
            *at(got, i, 1, 0) *= 0x1p40;
        }
        expect_inverse(plain, got);
    }
}

static void try_checked_batch(trial_kind kind, int type, int64_t n)
{
    trial t = placed_trial(kind, type, n, draw_between(1, 9), MEMBERS, ANY_LAYOUT);
    crout_set(ctx, CROUT_SETTING_CHECK, 1);
    if (!expect_trial(&t))
        return;
    wide before = fetched(t.result);
    trial spoilt = t;
    spoilt.a = wide_copy(t.a);
    spoilt.b = t.b.entries ? wide_copy(t.b) : t.b;
    spoil_members(spoilt);
    refill_trial(&t, spoilt);
    crout_report *reports = blank_reports(MEMBERS);
    expect_status(kind == TRY_DET ? CROUT_NOT_FINITE : CROUT_SINGULAR, run_trial(ctx, &t, reports));

    wide after = fetched(t.result);
    for (int m = PLAIN; m < MEMBERS; m += LAST_PLAIN) {
        expect_verdict(reports[m], CROUT_OK, -1);
        expect_same_bits(wide_member(after, m), wide_member(before, m), "a good member");
        if (!(reports[m].flags & CROUT_REPORT_SCALED))
            expect_within(fabs(log10(reports[m].rcond / exact_rcond(wide_member(t.a, m)))), 1, "rcond's digits");
    }
    expect_verdict(reports[GRADED], CROUT_OK, -1);
    EXPECT(reports[GRADED].flags & CROUT_REPORT_SCALED);
    expect_graded_result(&t, after);
    EXPECT(reports[NEARLY_SINGULAR].rcond < unit_roundoff(type));
    /* A solve in single precision is judged by its corrections. */
    if (kind != TRY_SOLVE || !is_single(type))
        expect_verdict(reports[NEARLY_SINGULAR], CROUT_NEARLY_SINGULAR, -1);
    expect_verdict(reports[SINGULAR], CROUT_SINGULAR, 1);
    expect_verdict(reports[NOT_FINITE], CROUT_NOT_FINITE, -1);
    if (kind == TRY_SOLVE)
        expect_within(reports[PLAIN].backward_error, 8 * unit_roundoff(type), "the backward error");
}

TEST(each_member_is_checked_on_its_own, EVERYWHERE)
{
    for (trial_kind kind = TRY_SOLVE; kind <= TRY_DET; kind++)
        for (int n = 2; n <= 128; n += 1 + n / 3)
            FOR_EACH_TYPE (type)
                if (begin_case(n, "%s", trial_names[kind]))
                    try_checked_batch(kind, type, n);
}
