/* LAPACK's ratios on matrices that are hard for one reason each. */
#include "support/harness.h"

static void try_singular(trial t, int64_t zero_pivot)
{
    place_trial(&t, ANY_DENSE);
    crout_report *reports = blank_reports(t.a.count);
    if (!expect_status(verdict_on_zero(t.kind), run_trial(ctx, &t, reports)))
        return;
    for (int64_t m = 0; m < t.a.count; m++)
        expect_verdict(reports[m], verdict_on_zero(t.kind), zero_pivot);
    if (t.kind == TRY_LU)
        expect_trial_result(&t);
    else
        EXPECT(wide_is_all_nan(fetched(t.result)));
}

static void try_family_member(trial_kind kind, family_kind family, int type, int64_t n, int64_t count)
{
    int64_t rows = kind == TRY_LU && draw_bits() % 2 ? draw_between(n / 2 + 1, n + n / 2) : n;
    trial t = {.kind = kind, .flags = draw_bits() % 2 ? CROUT_LOWER : CROUT_UPPER};
    t.a = kind >= TRY_CHOLESKY ? definite_family_matrix(family, type, n, count)
                               : family_matrix(family, type, rows, n, count);
    if (kind == TRY_SOLVE || kind == TRY_SOLVE_SPD)
        t.b = wide_as_type(wide_product(t.a, uniform_matrix(type, n, 3, count)), type);
    int64_t zero_pivot = family_zero_pivot(family, rows, n);
    if (zero_pivot >= 0)
        try_singular(t, zero_pivot);
    else
        expect_trial_of(t, ANY_DENSE);
}

static void try_family(trial_kind kind)
{
    const int shapes[][2] = {{10, 1}, {50, 1}, {150, 1}, {5, 9}, {40, 2}}; /* n and count */
    for (family_kind family = 0; family < FAMILY_KINDS; family++)
        FOR_EACH (s, shapes)
            FOR_EACH_TYPE (type)
                if ((kind < TRY_CHOLESKY || (family != FAMILY_UPPER && family != FAMILY_LOWER)) &&
                    begin_case(shapes[s][0], "%s", family_names[family]))
                    try_family_member(kind, family, type, shapes[s][0], shapes[s][1]);
}

TEST(family_lu, EVERYWHERE)
{
    try_family(TRY_LU);
}

TEST(family_solve, EVERYWHERE)
{
    try_family(TRY_SOLVE);
}

TEST(family_inv, EVERYWHERE)
{
    try_family(TRY_INV);
}

TEST(family_cholesky, EVERYWHERE)
{
    try_family(TRY_CHOLESKY);
}

TEST(family_solve_spd, EVERYWHERE)
{
    try_family(TRY_SOLVE_SPD);
}

TEST(family_inv_spd, EVERYWHERE)
{
    try_family(TRY_INV_SPD);
}

TEST(noisy_vandermonde_inverses, EVERYWHERE)
{
    const int shapes[][2] = {{12, 1}, {30, 1},  {64, 1},  {100, 1}, {260, 1}, {4, 40},
                             {8, 40}, {16, 20}, {31, 10}, {50, 4},  {100, 2}};
    FOR_EACH (s, shapes)
        for (test_layout layout = BY_COLS; layout <= BY_ROWS; layout++)
            FOR_EACH_TYPE (type)
                if (begin_case(shapes[s][0], "inv"))
                    expect_trial_of((trial){.kind = TRY_INV, .a = noisy_vandermonde(type, shapes[s][0], shapes[s][1])},
                                    layout);
}

TEST(graded_rows_and_columns, EVERYWHERE)
{
    const int sizes[] = {20, 100, 400};
    FOR_EACH (s, sizes)
        for (int by_rows = 0; by_rows < 2; by_rows++)
            FOR_EACH_TYPE (type)
                if (begin_case(sizes[s], "graded %s", by_rows ? "rows" : "columns")) {
                    trial t = trial_data(TRY_SOLVE, type, sizes[s], 2, 1);
                    t.a = by_rows ? with_graded_rows(t.a, 20) : with_graded_cols(t.a, 20);
                    expect_trial_of(t, ANY_DENSE);
                }
}

/* The pivots' reciprocals overflow, but each quotient is exact. */
TEST(subnormal_pivots, EVERYWHERE)
{
    const trial_kind kinds[] = {TRY_TRSM, TRY_LU, TRY_SOLVE, TRY_DET};
    const int shapes[][2] = {{2, 1}, {20, 1}, {70, 1}, {200, 1}, {3, 20}, {20, 3}, {40, 3}};
    FOR_EACH (k, kinds)
        FOR_EACH (s, shapes)
            FOR_EACH_TYPE (type) {
                int n = shapes[s][0], count = shapes[s][1];
                if (!begin_case(n, "%s", trial_names[kinds[k]]))
                    continue;
                wide lower = wide_zeros(type, n, n, count), x = integer_matrix(type, n, 2, count, 7);
                FOR_EACH_ENTRY (lower, i, j, m)
                    *at(lower, i, j, m) = i == j ? 1 : i == j + 1 ? 0.5 : 0;
                double tiny = smallest_normal_of(type) / 1024;
                trial t = {.kind = kinds[k], .flags = CROUT_LOWER, .a = wide_scaled(lower, tiny)};
                if (t.kind == TRY_TRSM || t.kind == TRY_SOLVE)
                    t.b = wide_product(t.a, x);
                place_trial(&t, ANY_DENSE);
                if (expect_trial(&t) && t.b.entries)
                    expect_equal(fetched(t.result), x, "X");
            }
}

TEST(same_call_same_bits, EVERYWHERE)
{
    const int shapes[][3] = {{19, 3, 1}, {130, 1, 1}, {400, 400, 1}, {9, 9, 50}}; /* n, columns, count */
    FOR_EACH_TRIAL (kind)
        FOR_EACH (s, shapes) {
            if (!begin_case(shapes[s][0], "%s", trial_names[kind]))
                continue;
            trial t = placed_trial(kind, draw_type(), shapes[s][0], shapes[s][1], shapes[s][2], ANY_DENSE);
            expect_ok(run_trial(ctx, &t, NULL));
            wide first = fetched(t.result);
            for (int again = 0; again < 2; again++)
                if (expect_ok(run_trial(ctx, &t, NULL)))
                    expect_same_bits(fetched(t.result), first, "the result");
        }
}

/* The checks themselves: each must notice one entry that is a little off. */
TEST(ratios_notice_small_errors, ON_CPU)
{
    FOR_EACH_TYPE (type) {
        if (!begin_case(8, "ratios"))
            continue;
        wide one = wide_identity(type, 8), off = wide_copy(one), no_swaps = wide_zeros(CROUT_I32, 8, 1, 1);
        for (int i = 0; i < 8; i++)
            *at(no_swaps, i, 0, 0) = i;
        *at(off, 2, 7, 0) = 1024 * unit_roundoff(type) * (is_complex(type) ? I : 1);
        EXPECT(factors_ratio(one, off, no_swaps) == 128 && inverse_ratio(one, off) > 127);
        EXPECT(solution_ratio(one, one, off) > 1023 && solution_ratio(one, one, one) == 0);

        /* (1 + e)(1 - e) - 1 is 0 in the type's own arithmetic. */
        double e = 4 * unit_roundoff(type);
        wide residual =
            wide_residual(1, wide_from_rows(type, 1, 2, (double[]){1 + e, 1}),
                          wide_from_rows(type, 2, 1, (double[]){1 - e, -1}), 0, one, wide_zeros(type, 1, 1, 1));
        EXPECT(*residual.entries == -e * e);
        EXPECT(lapack_solution_ratio(shuffled_matrix(type, 8, 1), one) < RATIO_LIMIT);
    }
}
