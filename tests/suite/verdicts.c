/* Systems that look solved when they aren't, or singular when they aren't. Checking is on. */
#include "support/harness.h"
#include "support/trust.h"

static const int sizes[] = {3, 4, 7, 20, 60, 140};

#define FOR_EACH_SIZE_AND_TYPE(n, type, label)                                                                         \
    FOR_EACH (size_index, sizes)                                                                                       \
        FOR_EACH_TYPE (type)                                                                                           \
            for (int n = sizes[size_index]; (n) && begin_checked_case(n, label); (n) = 0)

static bool is_refused(crout_status returned)
{
    crout_status status = returned == CROUT_OK ? crout_wait(ctx) : returned;
    return expect(status == CROUT_SINGULAR || status == CROUT_NEARLY_SINGULAR, "the status is %d", status);
}

/* Every product and sum in B is exact, so the systems have solutions. */
TEST(a_consistent_right_hand_side_hides_nothing, EVERYWHERE)
{
    FOR_EACH_SIZE_AND_TYPE (n, type, "dependent rows") {
        int count = n > 100 ? 2 : 12;
        wide a = wide_zeros(type, n, n, count);
        for (int m = 0; m < count; m++)
            set_member(a, m, dependent_rows(type, n));
        if (n == 3)
            set_member(a, 0, wide_from_rows(type, 3, 3, (double[]){2, 7, 1, 3, 5, 8, 5, 12, 9}));
        wide b = wide_product(a, wide_filled(type, n, draw_bits() % 2 ? 1 : 5, 1, 1));
        view in = input_of(a, ANY_LAYOUT), rhs = input_of(b, ANY_LAYOUT), x = output_like(b, ANY_LAYOUT);
        crout_report *direct = blank_reports(count), *kept = blank_reports(count);
        crout_factors *factors = NULL;
        (void)crout_solve(ctx, in, rhs, x, direct);
        (void)crout_factor(ctx, in, &factors, kept);
        (void)crout_factors_solve(ctx, 0, factors, rhs, x, kept);
        crout_factors_free(factors);
        for (int m = 0; m < count; m++) {
            /* In double precision, rounding can lift rcond past the roundoff, and then no digit is claimed. */
            if (!is_single(type) && direct[m].verdict == CROUT_OK && direct[m].forward_error > 0.05)
                continue;
            expect_singular_either_way(direct[m]);
            if (is_single(type) && expect_singular_either_way(kept[m]))
                is_refused(
                    crout_solve(ctx, crout_members(in, m, 1), crout_members(rhs, m, 1), crout_members(x, m, 1), NULL));
        }
    }
}

/* A well-conditioned matrix whose last column has a zero, and is then made huge. */
static wide with_odd_column(wide core, double unit)
{
    wide a = wide_copy(core);
    for (int64_t i = 0; i < a.rows; i++)
        *at(a, i, a.cols - 1, 0) *= unit;
    return a;
}

TEST(one_column_in_odd_units, EVERYWHERE)
{
    FOR_EACH_SIZE_AND_TYPE (n, type, "columns first") {
        double unit = 0x1p66, tolerance = 300 * n * unit_roundoff(type);
        wide core = conditioned_matrix(type, n, n, 1, 2), y = uniform_matrix(type, n, 1, 1),
             units = wide_identity(type, n);
        int64_t smallest = 0;
        for (int64_t i = 0; i < n; i++)
            smallest = modulus_of(*at(core, i, n - 1, 0)) < modulus_of(*at(core, smallest, n - 1, 0)) ? i : smallest;
        *at(core, smallest, n - 1, 0) = 0;
        if (n == 3)
            core = wide_from_rows(type, 3, 3, (double[]){1, 1, 0, 1, -1, 1, 1, 2, 1});
        *at(units, n - 1, n - 1, 0) = unit;

        /* The member beside it is singular under both orders. */
        wide a = wide_zeros(type, n, n, 2), b = wide_as_type(wide_product(core, y), type);
        set_member(a, 0, with_odd_column(core, unit));
        set_member(a, 1, with_graded_rows(dependent_rows(type, n), 20));
        view in = input_of(a, ANY_LAYOUT), x = output_of(type, n, 1, 2, ANY_LAYOUT), inverse = in_out_of(a, ANY_LAYOUT);
        crout_report *reports = blank_reports(2);
        crout_determinant d[2], of_core;
        crout_factors *factors = NULL;

        (void)crout_solve(ctx, in, input_of(b, ANY_LAYOUT), x, reports);
        EXPECT(reports[0].verdict == CROUT_OK && reports[1].rcond < 8 * unit_roundoff(type));
        expect_within(relative_error(wide_product(units, wide_member(fetched(x), 0)), y), tolerance, "X's error");
        (void)crout_inv(ctx, inverse, inverse, reports);
        EXPECT(reports[0].verdict == CROUT_OK && reports[1].rcond < 8 * unit_roundoff(type));
        expect_inverse(core, wide_product(units, wide_member(fetched(inverse), 0)));
        expect_ok(crout_det(ctx, in, d, reports));
        expect_ok(crout_det(ctx, input_of(core, BY_COLS), &of_core, NULL));
        EXPECT(reports[0].verdict == CROUT_OK);
        expect_within(fabs(crout_determinant_log(*d) - log(unit) - crout_determinant_log(of_core)), tolerance,
                      "the log's error");
        in = crout_members(in, 0, 1), x = crout_members(x, 0, 1);
        expect_ok(crout_solve(ctx, in, input_of(b, ANY_LAYOUT), x, NULL));
        if (expect_ok(crout_factor(ctx, in, &factors, reports)) && EXPECT(reports->rcond > 1e-5))
            expect_ok(crout_factors_solve(ctx, 0, factors, input_of(b, ANY_LAYOUT), x, NULL));
        crout_factors_free(factors);
    }
}

/* The unknown of a tiny column adds next to nothing to B, so B says little about it. */
TEST(scaled_columns_claim_no_more_digits_than_are_right, EVERYWHERE)
{
    FOR_EACH_SIZE_AND_TYPE (n, type, "a tiny column") {
        wide a = with_odd_column(conditioned_matrix(type, n, n, 1, 100), is_single(type) ? 0x1p-20 : 0x1p-40);
        wide b = wide_as_type(wide_product(a, wide_filled(type, n, 1, 1, 1)), type);
        view x = output_like(b, ANY_LAYOUT);
        crout_report *report = blank_reports(1);
        if (expect_ok(crout_solve(ctx, input_of(a, ANY_LAYOUT), input_of(b, ANY_LAYOUT), x, report)))
            expect_within(relative_error(fetched(x), wide_product(exact_inverse(a), b)) / report->forward_error, 4,
                          "the error over its estimate");
    }
}

TEST(a_subnormal_solution_claims_few_digits, EVERYWHERE)
{
    FOR_EACH_SIZE_AND_TYPE (n, type, "underflow") {
        wide a = wide_scaled(wide_identity(type, n), 3), b = wide_filled(type, n, 1, 1, smallest_normal_of(type));
        b = wide_scaled(b, 1024 * unit_roundoff(type));
        crout_report *report = blank_reports(1);
        if (expect_ok(
                crout_solve(ctx, input_of(a, ANY_LAYOUT), input_of(b, ANY_LAYOUT), output_like(b, ANY_LAYOUT), report)))
            EXPECT(report->forward_error > 1.0 / 1024 && report->forward_error < 1.0 / 32);
    }
}

/* |b| + |A| |x| overflows, though B and X don't. */
TEST(overflow_in_a_check_is_no_success, EVERYWHERE)
{
    for (int mixed = 0; mixed < 2; mixed++)
        FOR_EACH_SIZE_AND_TYPE (n, type, mixed ? "mixed" : "plain") {
            wide a = wide_scaled(wide_identity(type, n), 3);
            wide b = wide_as_type(wide_filled(type, n, 1, 1, is_single(type) ? 2.9e38 : 1.1e308), type);
            view x = output_like(b, ANY_LAYOUT);
            crout_report *report = blank_reports(1);
            expect_ok(crout_set(ctx, CROUT_SETTING_MIXED, mixed));
            if (!expect_ok(crout_solve(ctx, input_of(a, ANY_LAYOUT), input_of(b, ANY_LAYOUT), x, report)))
                continue;
            expect_within(relative_error(fetched(x), wide_scaled(b, 1.0 / 3)), 4 * unit_roundoff(type), "X's error");
            expect_within(report->backward_error, 4 * unit_roundoff(type), "the backward error");
        }
}
