/* Solves, inverses and determinants with checking on. */
#include "support/harness.h"
#include "support/trust.h"

static const trial_kind kinds[] = {TRY_SOLVE, TRY_INV, TRY_DET};
static const int sizes[] = {3, 20, 60, 140};

#define FOR_EACH_CHECKED_CASE(n, type, ...)                                                                            \
    FOR_EACH (size_index, sizes)                                                                                       \
        FOR_EACH_TYPE (type)                                                                                           \
            for (int n = sizes[size_index]; (n) && begin_checked_case(n, __VA_ARGS__); (n) = 0)

static crout_report *reports_of(trial *t, crout_status wanted)
{
    place_trial(t, ANY_LAYOUT);
    crout_report *reports = blank_reports(t->result.count);
    expect_status(wanted, run_trial(ctx, t, reports));
    return reports;
}

static wide product_in_type(wide a, wide x)
{
    return wide_as_type(wide_product(a, x), a.type);
}

TEST(reports_tell_the_truth, EVERYWHERE)
{
    FOR_EACH_CHECKED_CASE (n, type, "solve") {
        double u = unit_roundoff(type);
        trial t = {.kind = TRY_SOLVE, .a = conditioned_matrix(type, n, n, 2, 1e4)};
        t.b = uniform_matrix(type, n, draw_bits() % 2 ? draw_between(1, 8) : 11, 2);
        crout_report *reports = reports_of(&t, CROUT_OK);
        for (int m = 0; m < 2; m++) {
            wide a = wide_member(t.a, m), b = wide_member(t.b, m), x = wide_member(fetched(t.result), m);
            double backward = backward_error(a, b, x), error = relative_error(x, wide_product(exact_inverse(a), b));
            expect_within(backward / u, 5, "the backward error");
            expect_within(fabs(reports[m].backward_error - backward) / u, 4, "the error of the reported one");
            expect_within(error / reports[m].forward_error, 4, "the error over its estimate");
            expect_within(is_single(type) ? error / u : 0, 8, "the error after exact residuals");
            expect_within(reports[m].forward_error, is_single(type) ? 1e-3 : 1e-8, "the estimated error");
            if (!(reports[m].flags & CROUT_REPORT_SCALED))
                expect_within(fabs(log10(reports[m].rcond / exact_rcond(a))), 1, "rcond's error in digits");
        }
    }
}

TEST(reports_change_neither_verdict_nor_bits, EVERYWHERE)
{
    const double conditions[] = {1e-9, 1e-3, 1e3}; /* times 1 / u */
    FOR_EACH (c, conditions)
        FOR_EACH_CHECKED_CASE (n, type, "solve") {
            double condition = fmax(conditions[c] / unit_roundoff(type), 2);
            trial t = {.kind = TRY_SOLVE, .a = conditioned_matrix(type, n, n, 2, condition)};
            t.b = uniform_matrix(type, n, 1, 2);
            place_trial(&t, ANY_DENSE);
            crout_status wanted = run_trial(ctx, &t, blank_reports(2));
            wide reported = fetched(t.result);
            refill(t.result, wide_zeros(type, n, 1, 2));
            expect_status(wanted, run_trial(ctx, &t, NULL));
            expect_same_bits(fetched(t.result), reported, "the solution without reports");
            EXPECT(conditions[c] > 1 || wanted == CROUT_OK);
        }
}

TEST(the_family_keeps_its_ratios, EVERYWHERE)
{
    for (family_kind family = 0; family < FAMILY_KINDS; family++)
        FOR_EACH_CHECKED_CASE (n, type, family_names[family]) {
            trial t = {.kind = kinds[draw_bits() % 2], .a = family_matrix(family, type, n, n, 2)};
            if (t.kind == TRY_SOLVE)
                t.b = product_in_type(t.a, uniform_matrix(type, n, 2, 2));
            place_trial(&t, ANY_LAYOUT);
            crout_report *reports = blank_reports(2);
            crout_status status = run_trial(ctx, &t, reports);
            int64_t zero = family_zero_pivot(family, n, n);
            if (zero >= 0) {
                expect_verdict(reports[1], CROUT_SINGULAR, zero);
                EXPECT(status == CROUT_SINGULAR && reports[1].rcond == 0 && wide_is_all_nan(fetched(t.result)));
            } else if (EXPECT(status == CROUT_OK ||
                              (family == FAMILY_NEARLY_SINGULAR && status == CROUT_NEARLY_SINGULAR))) {
                expect_trial_result(&t);
            }
        }
}

TEST(singular_behind_rounding, EVERYWHERE)
{
    FOR_EACH (k, kinds)
        FOR_EACH_CHECKED_CASE (n, type, trial_names[kinds[k]]) {
            trial t = trial_data(kinds[k], type, n, 2, 3);
            set_member(t.a, 1, dependent_rows(type, n));
            place_trial(&t, ANY_LAYOUT);
            crout_report *reports = blank_reports(3);
            crout_status status = run_trial(ctx, &t, reports);
            expect_singular_either_way(reports[1]);
            EXPECT((int)status == (t.kind == TRY_DET ? CROUT_OK : reports[1].verdict));
            EXPECT(reports[0].verdict == CROUT_OK && reports[2].verdict == CROUT_OK);
            if (reports[1].verdict == CROUT_NEARLY_SINGULAR)
                EXPECT(isfinite(wide_norm(fetched(t.result), 1)) && reports[1].rcond < unit_roundoff(type));
        }
}

/* Powers of two keep the true solution known. Half of the range apart, no single shift would do. */
TEST(mixed_units_are_scaled_away, EVERYWHERE)
{
    FOR_EACH_CHECKED_CASE (n, type, "graded both ways") {
        double top = is_single(type) ? 0x1p50 : 0x1p450, tolerance = 300 * n * unit_roundoff(type);
        wide core = conditioned_matrix(type, n, n, 1, 2), y = uniform_matrix(type, n, 2, 1);
        wide rows = wide_identity(type, n), cols = wide_identity(type, n);
        for (int i = 0; i < n; i++) {
            *at(rows, i, i, 0) = pow(top, i % 3 - 1);
            *at(cols, i, i, 0) = pow(top, 1 - i % 3);
        }
        wide a = wide_product(wide_product(rows, core), cols);
        trial solve = {.kind = TRY_SOLVE, .a = a, .b = wide_product(rows, product_in_type(core, y))};
        EXPECT(reports_of(&solve, CROUT_OK)->flags == CROUT_REPORT_SCALED);
        expect_within(relative_error(wide_product(cols, fetched(solve.result)), y), tolerance, "X's error");

        trial invert = {.kind = TRY_INV, .a = a};
        EXPECT(reports_of(&invert, CROUT_OK)->flags == CROUT_REPORT_SCALED);
        expect_inverse(core, wide_product(wide_product(cols, fetched(invert.result)), rows));

        trial det = {.kind = TRY_DET, .a = a};
        EXPECT(reports_of(&det, CROUT_OK)->verdict == CROUT_OK);
        expect_determinants(core, fetched(det.result), fetched(det.log_magnitude));
    }
}

TEST(subnormal_systems, EVERYWHERE)
{
    FOR_EACH_CHECKED_CASE (n, type, "solve") {
        wide a = integer_matrix(type, n, n, 1, 3), x = integer_matrix(type, n, 2, 1, 7);
        for (int i = 0; i < n; i++)
            *at(a, i, i, 0) = 8 * n;
        *x.entries = *at(x, 0, 1, 0) = 7;
        trial t = {.kind = TRY_SOLVE, .a = wide_scaled(a, smallest_normal_of(type) * 0x1p-20)};
        t.b = wide_product(t.a, x);
        reports_of(&t, CROUT_OK);
        expect_within(relative_error(fetched(t.result), x), 8 * unit_roundoff(type), "X's error");
    }
}

/* Well conditioned, but partial pivoting doubles the last column at each step. */
static trial growing_system(int type, int n, wide x)
{
    wide a = wide_zeros(type, n, n, 1);
    FOR_EACH_ENTRY (a, i, j, m)
        *at(a, i, j, m) = j == n - 1 ? 0.75 + draw_uniform() / 4 : i == j ? 1 : i > j ? -1 : 0;
    a = wide_as_type(a, type);
    return (trial){.kind = TRY_SOLVE, .a = a, .b = product_in_type(a, x)};
}

TEST(pivot_growth_is_mended_or_reported, EVERYWHERE)
{
    FOR_EACH_TYPE (type)
        for (int hopeless = 0; hopeless < 2; hopeless++) {
            int n = (is_single(type) ? 20 : 45) * (hopeless ? 4 : 1);
            if (!begin_checked_case(n, "growth"))
                continue;
            wide x = uniform_matrix(type, n, 1, 1);
            trial t = growing_system(type, n, x);
            /* Where refinement can't help, QR takes over, but only for host data. */
            bool is_lost = hopeless && config->data_device != CROUT_CPU;
            crout_report *report = reports_of(&t, is_lost ? CROUT_NEARLY_SINGULAR : CROUT_OK);
            if (!is_lost && EXPECT(hopeless ? report->flags & CROUT_REPORT_QR : report->refinement_steps > 0))
                expect_within(relative_error(fetched(t.result), x), 1000 * unit_roundoff(type), "X's error");
        }
}

/* Its factors are exact, so refinement works although rcond is far below the roundoff. */
TEST(single_precision_is_judged_by_refinement, EVERYWHERE)
{
    FOR_EACH_TYPE (type) {
        int n = is_single(type) ? 28 : 58;
        if (!begin_checked_case(n, "a triangle of ones"))
            continue;
        wide a = wide_zeros(type, n, n, 1), x = integer_matrix(type, n, 1, 1, 3);
        FOR_EACH_ENTRY (a, i, j, m)
            *at(a, i, j, m) = i == j ? 1 : i < j ? -1 : 0;
        trial solve = {.kind = TRY_SOLVE, .a = a, .b = wide_product(a, x)}, invert = {.kind = TRY_INV, .a = a};
        EXPECT(reports_of(&solve, is_single(type) ? CROUT_OK : CROUT_NEARLY_SINGULAR)->rcond < unit_roundoff(type));
        expect_equal(fetched(solve.result), x, "X");
        reports_of(&invert, CROUT_NEARLY_SINGULAR);
    }
}

TEST(neighbours_change_no_bits, EVERYWHERE)
{
    FOR_EACH (k, kinds)
        FOR_EACH_CHECKED_CASE (n, type, trial_names[kinds[k]]) {
            trial t = trial_data(kinds[k], type, n, draw_bits() % 2 ? 1 : 10, 5);
            crout_report *before = reports_of(&t, CROUT_OK), *after = blank_reports(5);
            wide first = wide_member(fetched(t.result), 2), a = wide_copy(t.a);
            set_member(a, 0, wide_filled(type, n, n, 1, NAN));
            set_member(a, 1, with_graded_rows(conditioned_matrix(type, n, n, 1, 0.1 / unit_roundoff(type)), 30));
            set_member(a, 3, wide_zeros(type, n, n, 1));
            refill_trial(&t, (trial){.kind = t.kind, .a = a, .b = t.b});
            expect_status(CROUT_NOT_FINITE, run_trial(ctx, &t, after));
            expect_same_bits(wide_member(fetched(t.result), 2), first, "the good member");
            EXPECT(before[2].rcond == after[2].rcond && before[2].refinement_steps == after[2].refinement_steps);
            EXPECT(after[3].verdict == CROUT_SINGULAR && wide_is_all_nan(wide_member(fetched(t.result), 0)));
        }
}

TEST(in_place_and_broadcast, EVERYWHERE)
{
    FOR_EACH_CHECKED_CASE (n, type, "graded rows") {
        wide a = with_graded_rows(shuffled_matrix(type, n, 1), 10), b = uniform_matrix(type, n, draw_size(12), 3);
        view x = in_out_of(b, ANY_LAYOUT), inverse = in_out_of(a, ANY_LAYOUT), both = in_out_of(a, ANY_LAYOUT);
        view many = output_of(type, n, n, 2, ANY_LAYOUT);
        if (expect_ok(crout_solve(ctx, input_of(a, ANY_LAYOUT), x, x, NULL)))
            expect_solution(a, b, fetched(x));
        if (expect_ok(crout_inv(ctx, inverse, inverse, NULL)))
            expect_inverse(a, fetched(inverse));
        if (expect_ok(crout_solve(ctx, both, both, both, NULL)))
            expect_solution(a, a, fetched(both));
        if (expect_ok(crout_inv(ctx, crout_with_strides(crout_batch(input_of(a, BY_ROWS), 2), n, 1, 0), many, NULL)))
            expect_inverse(a, wide_member(fetched(many), 1));
    }
}

TEST(zero_and_bad_right_hand_sides, EVERYWHERE)
{
    FOR_EACH_CHECKED_CASE (n, type, "solve") {
        trial t = trial_data(TRY_SOLVE, type, n, 1, 2);
        set_member(t.b, 0, wide_zeros(type, n, 1, 1));
        *at(t.b, n / 2, 0, 1) = INFINITY;
        crout_report *reports = reports_of(&t, CROUT_NOT_FINITE);
        EXPECT(reports[0].verdict == CROUT_OK && reports[0].backward_error == 0);
        EXPECT(wide_norm(fetched(t.result), 0) == 0 && reports[1].verdict == CROUT_NOT_FINITE);
        trial no_columns = trial_data(TRY_SOLVE, type, n, 0, 1);
        EXPECT(reports_of(&no_columns, CROUT_OK)->rcond > 0);
    }
}

/* Their residuals are products. A column of zeros needs no correction, and an ill-conditioned matrix needs |A| |X|
 * more than once. */
TEST(many_columns, EVERYWHERE)
{
    const int shapes[][2] = {{40, 70}, {135, 90}, {400, 700}};
    FOR_EACH (s, shapes)
        FOR_EACH_TYPE (type) {
            int n = shapes[s][0];
            if (!begin_checked_case(n < 200 ? n / 3 : n, "solve"))
                continue;
            trial t = {.kind = TRY_SOLVE,
                       .a = conditioned_matrix(type, n, n, 1, s == 1 ? 1e-3 / unit_roundoff(type) : 1e3)};
            t.b = with_graded_cols(uniform_matrix(type, n, shapes[s][1], 1), 20);
            for (int i = 0; i < n; i++)
                *at(t.b, i, 0, 0) = 0;
            crout_report *report = reports_of(&t, CROUT_OK);
            wide reported = fetched(t.result);
            expect_equal(wide_block(reported, 0, 0, n, 1), wide_zeros(type, n, 1, 1), "the solution for zeros");
            double u = unit_roundoff(type), backward = backward_error(t.a, wide_block(t.b, 0, 1, n, t.b.cols - 1),
                                                                      wide_block(reported, 0, 1, n, t.b.cols - 1));
            expect_within(backward / u, 6, "the backward error");
            expect_within(fabs(report->backward_error - backward) / u, 5, "the error of the reported one");
            refill(t.result, wide_zeros(type, n, t.b.cols, 1));
            expect_ok(run_trial(ctx, &t, NULL));
            expect_same_bits(fetched(t.result), reported, "the solution without reports");
        }
}

/* A large batch of small matrices goes to the fused kernels, with kept factors and under `mixed` too. */
TEST(large_batches_of_small_matrices, EVERYWHERE)
{
    enum { COUNT = 40, SINGULAR = 7 };
    FOR_EACH_TYPE (type)
        for (int form = 0; form < 3; form++) {
            if (!begin_checked_case(5, form ? "kept" : "mixed"))
                continue;
            wide a = with_graded_rows(conditioned_matrix(type, 5, 5, COUNT, 10), 20),
                 b = uniform_matrix(type, 5, 2, COUNT);
            set_member(a, SINGULAR, wide_zeros(type, 5, 5, 1));
            view in_a = input_of(a, ANY_LAYOUT), x = in_out_of(b, ANY_LAYOUT);
            crout_report *reports = blank_reports(COUNT);
            crout_factors *factors = NULL;
            unsigned flags = form == 2 ? CROUT_CONJUGATE : 0;
            crout_set(ctx, CROUT_SETTING_MIXED, form == 0);
            if (form)
                expect_status(CROUT_SINGULAR, crout_factor(ctx, in_a, &factors, NULL));
            expect_status(CROUT_SINGULAR, form ? crout_factors_solve(ctx, flags, factors, x, x, reports)
                                               : crout_solve(ctx, in_a, x, x, reports));
            wide got = fetched(x);
            for (int m = 0; m < COUNT; m++)
                if (expect_verdict(reports[m], m == SINGULAR ? CROUT_SINGULAR : CROUT_OK, m == SINGULAR ? 0 : -1) &&
                    m != SINGULAR)
                    expect_within(
                        backward_error(wide_flipped(wide_member(a, m), flags), wide_member(b, m), wide_member(got, m)),
                        8 * unit_roundoff(type), "the backward error");
            crout_factors_free(factors);
        }
}

TEST(kept_factors, EVERYWHERE)
{
    FOR_EACH_CHECKED_CASE (n, type, "graded both ways") {
        wide a = with_graded_cols(with_graded_rows(conditioned_matrix(type, n, n, 1, 2), 8), 8);
        wide b = uniform_matrix(type, n, draw_size(12), 2);
        crout_factors *factors = NULL;
        crout_report *made = blank_reports(1), *used = blank_reports(2);
        if (!expect_ok(crout_factor(ctx, input_of(a, ANY_LAYOUT), &factors, made)))
            continue;
        for (int check = 1; check >= 0; check--) {
            crout_set(ctx, CROUT_SETTING_CHECK, check);
            for (unsigned flags = 0; flags <= (CROUT_TRANSPOSE | CROUT_CONJUGATE); flags += CROUT_TRANSPOSE) {
                view x = in_out_of(b, ANY_LAYOUT);
                expect_ok(crout_factors_solve(ctx, flags, factors, x, x, used));
                expect_within(backward_error(wide_flipped(a, flags), b, fetched(x)) / unit_roundoff(type),
                              check ? 5 : 1e4, "the backward error");
                EXPECT(check ? used[1].rcond == made->rcond : isnan(used[1].rcond));
            }
            view inverse = output_of(type, n, n, 2, ANY_LAYOUT);
            if (expect_ok(crout_factors_inv(ctx, factors, inverse, NULL)))
                expect_inverse(a, wide_member(fetched(inverse), 1));
            crout_determinant kept, direct;
            expect_ok(crout_factors_det(ctx, factors, &kept, NULL));
            expect_ok(crout_det(ctx, input_of(a, BY_COLS), &direct, NULL));
            expect_within(fabs(crout_determinant_log(kept) - crout_determinant_log(direct)), 1e-2, "the log's error");
        }
        crout_factors_free(factors);
    }
}

TEST(kept_factors_of_a_singular_matrix, EVERYWHERE)
{
    FOR_EACH_CHECKED_CASE (n, type, "dependent rows") {
        crout_factors *factors = NULL;
        crout_report *report = blank_reports(1);
        crout_status status = crout_factor(ctx, input_of(dependent_rows(type, n), ANY_LAYOUT), &factors, report);
        EXPECT(report->rcond < unit_roundoff(type) && (is_single(type) || status != CROUT_OK));
        view x = in_out_of(uniform_matrix(type, n, n, 1), ANY_LAYOUT);
        EXPECT(crout_factors_solve(ctx, 0, factors, x, x, report) != CROUT_OK);
        expect_singular_either_way(*report);
        EXPECT(crout_factors_inv(ctx, factors, x, report) != CROUT_OK);
        expect_singular_either_way(*report);
        crout_factors_free(factors);
    }
}

TEST(is_the_default_for_host_data_alone, ON_EACH_PLACE)
{
    if (!begin_case(9, "inv") || !expect_ok(crout_set(ctx, CROUT_SETTING_CHECK, -1)))
        return;
    trial t = trial_data(TRY_INV, CROUT_F64, 9, 1, 1);
    EXPECT(!isnan(reports_of(&t, CROUT_OK)->rcond) == (config->data_device == CROUT_CPU));
}

/* Large enough for the single-launch solves and full blocks. */
TEST(large_random_systems, ON_EACH_PLACE | NOT_WHEN_SMALL)
{
    FOR_EACH_TYPE (type) {
        int n = is_complex(type) ? 700 : 1300;
        if (!begin_checked_case(n / 2, "solve"))
            continue;
        trial t = {.kind = TRY_SOLVE, .a = uniform_matrix(type, n, n, 1), .b = uniform_matrix(type, n, 1, 1)};
        crout_report *report = reports_of(&t, CROUT_OK);
        expect_within(backward_error(t.a, t.b, fetched(t.result)) / unit_roundoff(type), 3, "the backward error");
        EXPECT(report->rcond > 1e-9 && report->rcond < 1e-3 && report->refinement_steps <= 4);
    }
}
