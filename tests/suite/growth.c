/* Well-conditioned matrices on which partial pivoting grows. A result is right, or its report blames growth.
 * On host data, QR makes a solution, an inverse or a determinant right. */
#include "support/harness.h"
#include "support/trust.h"

/* The last column doubles at each step. With `exact` it is all ones, as in Wilkinson's matrix, and nothing rounds. */
static wide doubling_matrix(int type, int64_t n, bool exact)
{
    wide a = wide_zeros(type, n, n, 1);
    FOR_EACH_ENTRY (a, i, j, m)
        *at(a, i, j, m) = j == n - 1 ? (exact ? 1 : 1 + (double)(i % 7) / 10) : i == j ? 1 : i > j ? -1 : 0;
    return wide_as_type(a, type);
}

/* Wright's matrix for a boundary-value problem by multiple shooting, with the longest steps that need no row swap. */
static wide shooting_matrix(int type, int64_t n)
{
    double step = 0.3, damping = exp(-step / 6);
    wide a = wide_identity(type, n);
    for (int64_t i = 2; i < n; i++)
        for (int64_t j = i / 2 * 2 - 2; j < i / 2 * 2; j++)
            *at(a, i, j, 0) = -damping * ((i - j) % 2 ? sinh(step) : cosh(step));
    *at(a, 0, n - 2, 0) = *at(a, 1, n - 1, 0) = 1;
    return wide_as_type(a, type);
}

/* With its columns reversed, neither matrix grows. */
static wide columns_reversed(wide a)
{
    wide turned = wide_copy(a);
    FOR_EACH_ENTRY (a, i, j, m)
        *at(turned, i, j, m) = *at(a, i, a.cols - 1 - j, m);
    return turned;
}

static wide true_inverse(wide a)
{
    return wide_flipped(columns_reversed(wide_flipped(exact_inverse(columns_reversed(a)), CROUT_TRANSPOSE)),
                        CROUT_TRANSPOSE);
}

static double true_log_determinant(wide a)
{
    crout_determinant d = {{NAN, 0}, 0};
    wide turned = columns_reversed(a);
    expect_ok(crout_det(ctx, input_of(wide_as_type(turned, CROUT_C128), BY_COLS), &d, NULL));
    return crout_determinant_log(d);
}

typedef enum outcome { RIGHT, SPOILT, EITHER } outcome;

/* Returns whether the result is said to be right. */
static bool is_trusted(crout_status returned, const crout_report *report, outcome wanted)
{
    bool spoilt = report->flags & CROUT_REPORT_GROWTH;
    expect(wanted == EITHER || spoilt == (wanted == SPOILT), "the flag for growth is %s", spoilt ? "set" : "not set");
    EXPECT(report->verdict == (spoilt ? CROUT_NEARLY_SINGULAR : CROUT_OK));
    if (expect_status((crout_status)report->verdict, returned) && spoilt)
        EXPECT(strstr(crout_last_error(), "growth") && isnan(report->rcond));
    return !spoilt;
}

typedef struct outcomes {
    outcome solve, inverse, determinant, rcond;
} outcomes;

static bool is_mended(void)
{
    return config->data_device == CROUT_CPU;
}

/* Through kept factors if there are any. */
static void expect_outcomes(wide a, const crout_factors *kept, outcomes wanted)
{
    int64_t n = a.rows;
    if (!kept && is_mended())
        wanted.solve = wanted.inverse = wanted.determinant = RIGHT;
    bool needs_truth = wanted.solve != SPOILT || wanted.inverse != SPOILT || wanted.rcond != SPOILT;
    wide inverse = needs_truth ? true_inverse(a) : a, b = uniform_matrix(a.type, n, draw_bits() % 2 ? 1 : 5, 1);
    double rcond = 1 / (wide_norm(a, 0) * wide_norm(inverse, 0));
    double tolerance = 30 * (double)(n + 16) * unit_roundoff(a.type) / rcond;
    view in = input_of(a, ANY_LAYOUT), x = in_out_of(b, ANY_LAYOUT), in_place = in_out_of(a, ANY_LAYOUT);
    crout_report *report = blank_reports(1);
    crout_determinant d = {{NAN, 0}, 0};

    crout_status status = kept ? crout_factors_solve(ctx, 0, kept, x, x, report) : crout_solve(ctx, in, x, x, report);
    if (is_trusted(status, report, wanted.solve))
        expect_within(relative_error(fetched(x), wide_product(inverse, b)), tolerance, "the solution's error");
    status = kept ? crout_factors_inv(ctx, kept, in_place, report) : crout_inv(ctx, in_place, in_place, report);
    if (is_trusted(status, report, wanted.inverse))
        expect_within(relative_error(fetched(in_place), inverse), tolerance, "the inverse's error");
    status = kept ? crout_factors_det(ctx, kept, &d, report) : crout_det(ctx, in, &d, report);
    if (is_trusted(status, report, wanted.determinant))
        expect_within(fabs(crout_determinant_log(d) - true_log_determinant(a)), tolerance, "the determinant's error");
    if (kept)
        return;
    view estimate = output_of(real_type(a.type), 1, 1, 1, BY_COLS);
    if (is_trusted(crout_rcond(ctx, in, estimate, report), report, wanted.rcond))
        expect_within(fabs(log10(creal(*fetched(estimate).entries) / rcond)), 1, "rcond's error in digits");
}

static void expect_outcomes_both_ways(wide a, outcome of_factors, outcomes wanted)
{
    crout_factors *kept = NULL;
    crout_report *report = blank_reports(1);
    expect_outcomes(a, NULL, wanted);
    (void)is_trusted(crout_factor(ctx, input_of(a, ANY_LAYOUT), &kept, report), report, of_factors);
    if (EXPECT(kept))
        expect_outcomes(a, kept, wanted);
    crout_factors_free(kept);
}

static const outcomes any_outcomes = {EITHER, EITHER, EITHER, EITHER};

TEST(is_never_silent, EVERYWHERE)
{
    for (int n = 6; n <= 180; n += 2 + n / 10 * 2)
        FOR_EACH_TYPE (type) {
            if (begin_checked_case(n, "doubling"))
                expect_outcomes_both_ways(doubling_matrix(type, n, false), EITHER, any_outcomes);
            if (begin_checked_case(n, "shooting"))
                expect_outcomes_both_ways(shooting_matrix(type, n), EITHER, any_outcomes);
        }
}

/* Scaling the rows changes the pivots, and the errors of the inverse then outgrow the inverse itself. */
TEST(does_not_hide_behind_the_norm_of_its_own_errors, EVERYWHERE)
{
    for (int n = 90; n <= 128; n += 2) {
        if (!begin_checked_case(n, "graded rows"))
            continue;
        wide a = doubling_matrix(CROUT_F32, n, false), units = wide_identity(CROUT_F32, n);
        for (int i = 0; i < n; i++)
            *at(a, i, n - 1, 0) = rounded_to(CROUT_F32, 1.25 + draw_uniform() / 4);
        units = with_graded_rows(units, 20);
        view x = output_like(a, ANY_LAYOUT);
        crout_report *report = blank_reports(1);
        if (is_trusted(crout_inv(ctx, input_of(wide_product(units, a), ANY_LAYOUT), x, report), report, EITHER))
            expect_within(relative_error(wide_product(fetched(x), units), true_inverse(a)), 0.1, "the inverse's error");
    }
}

TEST(spoils_an_inverse_that_refinement_cannot_reach, EVERYWHERE)
{
    FOR_EACH_TYPE (type)
        for (int n = 30; n <= (is_single(type) ? 30 : 60); n += 30)
            if (begin_checked_case(n, "doubling"))
                expect_outcomes_both_ways(doubling_matrix(type, n, false), RIGHT,
                                          (outcomes){RIGHT, SPOILT, EITHER, EITHER});
}

/* The larger sizes end in a pivot of exactly zero, or overflow. */
TEST(is_not_called_singular, EVERYWHERE)
{
    const outcomes spoilt = {SPOILT, SPOILT, SPOILT, SPOILT};
    FOR_EACH_TYPE (type) {
        if (begin_checked_case(is_single(type) ? 300 : 700, "shooting"))
            expect_outcomes_both_ways(shooting_matrix(type, is_single(type) ? 300 : 700), SPOILT, spoilt);
        for (int n = 64; n <= 192 && is_single(type); n += 64)
            if (begin_checked_case(n, "doubling"))
                expect_outcomes_both_ways(doubling_matrix(type, n, false), SPOILT, spoilt);
    }
}

TEST(alone_is_no_verdict, EVERYWHERE)
{
    const int sizes[] = {12, 20, 50};
    FOR_EACH (s, sizes)
        FOR_EACH_TYPE (type) {
            if ((is_single(type) && sizes[s] > 20) || !begin_checked_case(sizes[s], "Wilkinson's matrix"))
                continue;
            wide a = doubling_matrix(type, sizes[s], true);
            expect_outcomes_both_ways(a, RIGHT, (outcomes){RIGHT, RIGHT, RIGHT, sizes[s] == 12 ? RIGHT : EITHER});

            crout_determinant d;
            crout_report *report = blank_reports(1);
            for (int64_t i = 0; i < a.rows; i++)
                *at(a, i, a.cols - 2, 0) = 0;
            expect_ok(crout_det(ctx, input_of(a, ANY_LAYOUT), &d, report));
            EXPECT(expect_verdict(*report, CROUT_SINGULAR, a.cols - 2) && !(report->flags & CROUT_REPORT_GROWTH));
        }
}

TEST(is_found_in_one_member_without_reports, EVERYWHERE)
{
    const trial_kind kinds[] = {TRY_INV, TRY_DET};
    FOR_EACH (k, kinds)
        FOR_EACH_TYPE (type) {
            if (!begin_checked_case(30, trial_names[kinds[k]]))
                continue;
            trial t = trial_data(kinds[k], type, 30, 1, 19);
            set_member(t.a, 17, doubling_matrix(type, 30, false));
            place_trial(&t, ANY_LAYOUT);
            if (is_mended())
                expect_ok(run_trial(ctx, &t, NULL));
            else if (expect_status(CROUT_NEARLY_SINGULAR, run_trial(ctx, &t, NULL)))
                EXPECT(strstr(crout_last_error(), "growth") && strstr(crout_last_error(), "member 17"));
        }
}

/* The NaN comes first, so only the reports can tell of the growth. */
TEST(is_mended_by_qr_beside_other_members, EVERYWHERE)
{
    const int sizes[] = {30, 140};
    FOR_EACH (s, sizes)
        for (int form = 0; form < 4; form++) {
            if (!is_mended() || !begin_checked_case(sizes[s], form % 2 ? "in place" : "apart"))
                continue;
            int type = form / 2 ? CROUT_C64 : CROUT_F32;
            wide a = shuffled_matrix(type, sizes[s], 4), growing = doubling_matrix(type, sizes[s], false);
            set_member(a, 2, growing);
            *at(a, 0, 0, 1) = NAN;
            view in = in_out_of(a, ANY_LAYOUT), x = form % 2 ? in : output_like(a, ANY_LAYOUT);
            crout_report *reports = blank_reports(4);
            expect_status(CROUT_NOT_FINITE, crout_inv(ctx, in, x, reports));
            for (int m = 0; m < 4; m++) {
                expect_verdict(reports[m], m == 1 ? CROUT_NOT_FINITE : CROUT_OK, -1);
                EXPECT((reports[m].flags & (CROUT_REPORT_QR | CROUT_REPORT_GROWTH)) == (m == 2 ? CROUT_REPORT_QR : 0));
                if (m != 1)
                    expect_inverse(wide_member(a, m), wide_member(fetched(x), m));
            }
        }
}

TEST(cannot_spoil_kept_qr_factors, EVERYWHERE)
{
    FOR_EACH_TYPE (type) {
        crout_factors *kept = NULL;
        if (!begin_checked_case(64, "doubling"))
            continue;
        wide a = doubling_matrix(type, 64, false);
        if (expect_ok(crout_factor_qr(ctx, input_of(a, ANY_LAYOUT), &kept, NULL)))
            expect_outcomes(a, kept, (outcomes){RIGHT, RIGHT, RIGHT, RIGHT});
        crout_factors_free(kept);
    }
}
