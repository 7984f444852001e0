/* Least squares and the pseudo-inverse, for any shape and any rank. */
#include "support/harness.h"
#include "support/trust.h"

typedef struct fit {
    crout_status status;
    wide x, norms;
    crout_report *reports;
} fit;

static fit fit_of(wide a, wide b, double rcond, test_layout layout)
{
    view x = output_of(a.type, a.cols, b.cols, b.count, layout),
         norms = output_of(real_type(a.type), 1, b.cols, b.count, ANY_LAYOUT);
    crout_report *reports = blank_reports(b.count);
    crout_status status =
        crout_lstsq_residuals(ctx, rcond, input_of(a, layout), input_of(b, layout), x, norms, reports);
    return (fit){status, fetched(x), fetched(norms), reports};
}

static double two_norm(wide a, int64_t first, int64_t end, int64_t member)
{
    long double squares = 0;
    for (int64_t j = first; j < end; j++)
        for (int64_t i = 0; i < a.rows; i++)
            squares += powl(modulus_of(*at(a, i, j, member)), 2);
    return (double)sqrtl(squares);
}

static wide difference(wide a, wide b)
{
    wide made = wide_copy(a);
    FOR_EACH_ENTRY (made, i, j, m)
        *at(made, i, j, m) -= *at(b, i, j, m);
    return made;
}

/* A backward stable X leaves a residual that A^H takes to nearly nothing. */
static void expect_fit(wide a, wide b, fit f, int64_t rank)
{
    wide residual = difference(b, wide_product(a, f.x)), gradient = wide_product(wide_adjoint(a), residual);
    expect_ok(f.status);
    for (int64_t m = 0; m < b.count; m++) {
        double worst = 0, norm_of_a = two_norm(a, 0, a.cols, m);
        expect_verdict(f.reports[m], rank < smaller(a.rows, a.cols) ? CROUT_RANK_DEFICIENT : CROUT_OK, -1);
        expect(f.reports[m].rank == rank, "the rank is %d, not %d", f.reports[m].rank, (int)rank);
        for (int64_t j = 0; j < b.cols; j++) {
            double slack = RATIO_LIMIT * unit_roundoff(a.type) *
                           (norm_of_a * two_norm(f.x, j, j + 1, m) + two_norm(b, j, j + 1, m));
            expect_within(two_norm(gradient, j, j + 1, m), slack * norm_of_a, "|A^H r|");
            expect_within(fabs(creal(*at(f.norms, 0, j, m)) - two_norm(residual, j, j + 1, m)), slack,
                          "the error of |r|");
            worst = worse_of(worst, creal(*at(f.norms, 0, j, m)));
        }
        EXPECT(b.cols == 0 || f.reports[m].residual_norm == worst);
    }
}

static void expect_near(wide got, wide wanted, double roundoffs)
{
    for (int64_t m = 0; m < got.count; m++)
        expect_within(two_norm(difference(got, wanted), 0, got.cols, m),
                      roundoffs * unit_roundoff(got.type) * two_norm(wanted, 0, got.cols, m), "X's error");
}

/* The edges of the fused kernels, and of the leaves of a tree. */
TEST(shapes_around_every_edge, EVERYWHERE)
{
    const int heights[] = {4, 16, 32, 64, 256, 512, 2048}, widths[] = {1, 4, 8, 16, 32, 64, 79};
    FOR_EACH (h, heights)
        FOR_EACH (w, widths)
            for (int beside = 0; beside < 4; beside++) {
                int rows = heights[h] + beside % 2, cols = widths[w] + beside / 2;
                if (!begin_case(larger(rows / 16, cols), "%d x %d, check %d", rows, cols, (h + w + beside) % 2))
                    continue;
                crout_set(ctx, CROUT_SETTING_CHECK, (h + w + beside) % 2);
                wide a = conditioned_matrix(draw_type(), rows, cols, rows * cols < 2000 ? draw_between(1, 19) : 1, 30);
                wide b = uniform_matrix(a.type, rows, draw_bits() % 2 ? 1 : draw_between(1, 20), a.count);
                expect_fit(a, b, fit_of(a, b, CROUT_DEFAULT_RCOND, ANY_LAYOUT), smaller(rows, cols));
            }
}

TEST(tall_and_large, EVERYWHERE)
{
    const int shapes[][3] = {{3000, 3, 2},   {20001, 20, 1}, {100000, 2, 1}, {30000, 66, 1},
                             {9000, 150, 1}, {700, 650, 1},  {300, 1100, 1}};
    FOR_EACH (s, shapes)
        FOR_EACH_TYPE (type) {
            if (!begin_case(larger(shapes[s][0] / 100, shapes[s][1]), "%d x %d", shapes[s][0], shapes[s][1]))
                continue;
            wide a = uniform_matrix(type, shapes[s][0], shapes[s][1], 1),
                 b = uniform_matrix(type, a.rows, 2, shapes[s][2]);
            expect_fit(a, b, fit_of(a, b, CROUT_DEFAULT_RCOND, ANY_DENSE), smaller(a.rows, a.cols));
        }
}

TEST(ill_conditioned, EVERYWHERE)
{
    const int shapes[][2] = {{12, 6}, {60, 25}, {900, 30}, {150, 100}, {20, 50}};
    FOR_EACH (s, shapes)
        FOR_EACH_TYPE (type)
            for (int tenths = 4; tenths <= 10; tenths += 3) {
                double condition = pow(unit_roundoff(type), -tenths / 10.0);
                if (!begin_checked_case(shapes[s][1], "conditioned"))
                    continue;
                wide a = conditioned_matrix(type, shapes[s][0], shapes[s][1], 2, condition),
                     b = uniform_matrix(type, a.rows, 1, 2);
                fit f = fit_of(a, b, 0, ANY_LAYOUT);
                expect_fit(a, b, f, smaller(a.rows, a.cols));
                expect_within(fabs(log10(f.reports[0].rcond * condition)), 1.3, "rcond's error in digits");
            }
}

/* An X in the range of A^H has the least norm for B = A X. */
static void try_short_rank(int type, int rows, int cols, int rank, int count)
{
    wide left = integer_matrix(type, rows, rank, count, 1), right = integer_matrix(type, rank, cols, count, 1);
    FOR_EACH_ENTRY (left, i, j, m)
        *at(left, i, j, m) += i == j ? ceil(3 * sqrt(rank)) : 0;
    FOR_EACH_ENTRY (right, i, j, m)
        *at(right, i, j, m) += cols - 1 - j == i ? ceil(3 * sqrt(rank)) : 0;
    wide a = wide_as_type(wide_product(left, right), type), noise = uniform_matrix(type, rows, 2, count);
    wide x = wide_product(wide_adjoint(right), integer_matrix(type, rank, 2, count, 3)),
         b = wide_as_type(wide_product(a, x), type);
    fit f = fit_of(a, b, CROUT_DEFAULT_RCOND, ANY_LAYOUT);
    expect_fit(a, b, f, rank);
    expect_near(f.x, x, 1000);

    view inverse = output_of(type, cols, rows, count, ANY_LAYOUT);
    f = fit_of(a, noise, CROUT_DEFAULT_RCOND, ANY_LAYOUT);
    expect_fit(a, noise, f, rank);
    if (expect_ok(crout_pinv(ctx, CROUT_DEFAULT_RCOND, input_of(a, ANY_LAYOUT), inverse, f.reports)) &&
        EXPECT(f.reports[0].rank == rank))
        expect_near(f.x, wide_product(fetched(inverse), noise), 1000);
}

TEST(exact_loss_of_rank, EVERYWHERE)
{
    const int shapes[][4] = {{3, 2, 1, 9},    {2, 3, 1, 2},      {4, 4, 0, 1},    {4, 4, 3, 1},
                             {30, 12, 11, 3}, {12, 30, 12, 2},   {12, 30, 5, 2},  {700, 20, 7, 1},
                             {60, 60, 59, 1}, {130, 100, 40, 1}, {90, 140, 70, 1}};
    FOR_EACH (s, shapes)
        FOR_EACH_TYPE (type)
            if (begin_checked_case(shapes[s][1], "short rank"))
                try_short_rank(type, shapes[s][0], shapes[s][1], shapes[s][2], shapes[s][3]);
}

TEST(a_bad_member_changes_no_other, EVERYWHERE)
{
    const int shapes[][2] = {{6, 3}, {64, 16}, {600, 10}, {120, 90}, {5, 9}};
    FOR_EACH (s, shapes)
        for (int check = 0; check < 2; check++) {
            if (!begin_case(shapes[s][1], "check %d", check))
                continue;
            crout_set(ctx, CROUT_SETTING_CHECK, check);
            wide a = conditioned_matrix(draw_type(), shapes[s][0], shapes[s][1], 5, 10),
                 b = uniform_matrix(a.type, a.rows, 2, 5);
            fit good = fit_of(a, b, CROUT_DEFAULT_RCOND, BY_COLS);
            FOR_EACH_ENTRY (a, i, j, m)
                *at(a, i, j, m) = m == 1 && (a.rows < a.cols ? i : j) == 1
                                      ? *at(a, a.rows < a.cols ? 0 : i, a.rows < a.cols ? j : 0, m)
                                      : *at(a, i, j, m);
            *at(a, a.rows - 1, 1, 2) = NAN;
            *at(b, a.rows - 1, 1, 3) = INFINITY;
            fit f = fit_of(a, b, CROUT_DEFAULT_RCOND, BY_COLS);
            expect_status(check ? CROUT_NOT_FINITE : CROUT_RANK_DEFICIENT, f.status);
            expect_verdict(f.reports[1], CROUT_RANK_DEFICIENT, -1);
            EXPECT(f.reports[1].rank == (check ? smaller(a.rows, a.cols) - 1 : -1) &&
                   wide_is_all_nan(wide_member(f.x, 1)) == !check);
            EXPECT(expect_verdict(f.reports[2], CROUT_NOT_FINITE, -1) && wide_is_all_nan(wide_member(f.x, 2)));
            expect_verdict(f.reports[3], CROUT_NOT_FINITE, -1);
            for (int m = 0; m < 5; m += 4)
                expect_same_bits(wide_member(f.x, m), wide_member(good.x, m), "X");
        }
}

/* Such as a column of timestamps. A given rcond applies to A as it is. */
TEST(the_units_of_a_column_are_no_loss_of_rank, EVERYWHERE)
{
    for (int rows = 8; rows < 1000; rows *= 9)
        FOR_EACH_TYPE (type)
            for (int check = 0; check < 2; check++) {
                if (!begin_case(rows / 10, "check %d", check))
                    continue;
                crout_set(ctx, CROUT_SETTING_CHECK, check);
                wide even = conditioned_matrix(type, rows, 4, 2, 3), a = wide_copy(even),
                     b = uniform_matrix(type, rows, 1, 2);
                double units[] = {1, is_single(type) ? 0x1p110 : 0x1p1000, 1, is_single(type) ? 0x1p-100 : 0x1p-990};
                FOR_EACH_ENTRY (a, i, j, m)
                    *at(a, i, j, m) *= units[j];
                fit f = fit_of(a, b, CROUT_DEFAULT_RCOND, ANY_LAYOUT);
                FOR_EACH_ENTRY (f.x, i, j, m)
                    *at(f.x, i, j, m) *= units[i];
                expect_fit(even, b, f, 4);
                EXPECT(f.reports[0].rcond > 0.1 && fit_of(a, b, 1e-6, ANY_LAYOUT).reports[0].rank == (check ? 1 : -1));
            }
}

TEST(the_least_norm_is_that_of_the_unscaled_x, EVERYWHERE)
{
    FOR_EACH_TYPE (type) {
        if (!begin_checked_case(3, "a column and its multiple"))
            continue;
        wide a = wide_from_rows(type, 3, 2, (double[]){1, 64, 2, 128, 3, 192}),
             b = wide_from_rows(type, 3, 1, (double[]){4097, 8194, 12291});
        expect_near(fit_of(a, b, CROUT_DEFAULT_RCOND, ANY_LAYOUT).x, wide_from_rows(type, 2, 1, (double[]){1, 64}), 20);
    }
}

TEST(empty_shapes, EVERYWHERE)
{
    const int shapes[][3] = {{0, 0, 1}, {3, 0, 2}, {0, 3, 2}, {4, 2, 0}, {2, 4, 0}};
    FOR_EACH (s, shapes) {
        if (!begin_case(4, "empty"))
            continue;
        wide a = uniform_matrix(draw_type(), shapes[s][0], shapes[s][1], 2),
             b = uniform_matrix(a.type, a.rows, shapes[s][2], 2);
        fit f = fit_of(a, b, CROUT_DEFAULT_RCOND, ANY_LAYOUT);
        expect_fit(a, b, f, smaller(a.rows, a.cols));
        EXPECT(two_norm(f.x, 0, b.cols, 1) == 0);
    }
}

TEST(extra_memory, ON_CPU | ON_CUDA | NOT_WHEN_SMALL)
{
    const int shapes[][3] = {{CROUT_F32, 400000, 64}, {CROUT_F64, 40000, 512}, {CROUT_F64, 4096, 4096}};
    FOR_EACH (s, shapes) {
        if (!begin_case(shapes[s][2], "lstsq"))
            continue;
        view a = input_of(uniform_matrix(shapes[s][0], shapes[s][1], shapes[s][2], 1), BY_COLS);
        view b = input_of(uniform_matrix(a.type, a.rows, 1, 1), BY_COLS), x = output_of(a.type, a.cols, 1, 1, BY_COLS);
        crout_statistics statistics = {0};
        crout_set(ctx, CROUT_SETTING_STRICT, 1); /* the int8 product's scratch has a limit of its own */
        crout_trim(ctx);
        if (expect_ok(crout_lstsq(ctx, CROUT_DEFAULT_RCOND, a, b, x, NULL)) &&
            expect_ok(crout_get_statistics(ctx, &statistics)))
            expect_within((double)statistics.peak_scratch_bytes / (double)packed_bytes(a), 1.25, "scratch over A");
    }
}
