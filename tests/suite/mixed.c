/* The mixed-precision solve. */
#include "support/harness.h"
#include "support/trust.h"

#define FOR_EACH_DOUBLE_TYPE(type) for (int type = CROUT_F64; (type) <= CROUT_C128; (type) += CROUT_C128 - CROUT_F64)

static const int sizes[] = {4, 40, 130};

static bool begin_mixed_case(int64_t size, int check)
{
    return begin_case(size, "check %d", check) && expect_ok(crout_set(ctx, CROUT_SETTING_MIXED, 1)) &&
           expect_ok(crout_set(ctx, CROUT_SETTING_CHECK, check));
}

static unsigned route(crout_report report)
{
    return report.flags & (CROUT_REPORT_MIXED | CROUT_REPORT_FELL_BACK);
}

TEST(reaches_double_precision, EVERYWHERE)
{
    const int shapes[][3] = {{1, 1, 1}, {7, 3, 9}, {70, 2, 2}, {200, 1, 1}, {640, 11, 1}}; /* n, columns, count */
    const double ranges[] = {1, 0x1p-600, 0x1p600};
    FOR_EACH (s, shapes)
        FOR_EACH (r, ranges)
            FOR_EACH_DOUBLE_TYPE (type) {
                int n = shapes[s][0], count = shapes[s][2], check = (s + r) % 2;
                if ((r > 0 && n > 100) || !begin_mixed_case(n, check))
                    continue;
                wide a = wide_scaled(shuffled_matrix(type, n, count), ranges[r]);
                wide b = uniform_matrix(type, n, shapes[s][1], count);
                view x = output_like(b, ANY_LAYOUT);
                crout_report *reports = blank_reports(count);
                if (!expect_ok(crout_solve(ctx, input_of(a, ANY_LAYOUT), input_of(b, ANY_LAYOUT), x, reports)))
                    continue;
                expect_within(backward_error(a, b, fetched(x)) / unit_roundoff(type), 8, "the backward error");
                EXPECT(route(*reports) == CROUT_REPORT_MIXED && reports->refinement_steps > 0);
                EXPECT(check ? reports->rcond > 0 && reports->forward_error < 1e-9 : isnan(reports->rcond));
            }
}

TEST(each_member_falls_back_by_itself, EVERYWHERE)
{
    FOR_EACH (s, sizes)
        FOR_EACH_DOUBLE_TYPE (type)
            for (int check = 0; check < 2; check++) {
                int n = sizes[s];
                if (!begin_mixed_case(n, check))
                    continue;
                wide a = shuffled_matrix(type, n, 4), b = uniform_matrix(type, n, 2, 4);
                view in = input_of(a, ANY_LAYOUT), x = in_out_of(b, ANY_LAYOUT);
                expect_ok(crout_solve(ctx, in, x, x, NULL));
                wide good = wide_member(fetched(x), 2);

                set_member(a, 1, conditioned_matrix(type, n, n, 1, 1e12));
                set_member(a, 3, wide_zeros(type, n, n, 1));
                refill(in, a);
                refill(x, b);
                crout_report *reports = blank_reports(4);
                expect_status(CROUT_SINGULAR, crout_solve(ctx, in, x, x, reports));
                for (int m = 0; m < 4; m++)
                    EXPECT(route(reports[m]) == (m % 2 ? CROUT_REPORT_FELL_BACK : CROUT_REPORT_MIXED));
                expect_solution(wide_member(a, 1), wide_member(b, 1), wide_member(fetched(x), 1));
                expect_same_bits(wide_member(fetched(x), 2), good, "the good member");
                EXPECT(expect_verdict(reports[3], CROUT_SINGULAR, 0) && wide_is_all_nan(wide_member(fetched(x), 3)));
            }
}

/* The system has solutions, so refining B alone would converge. */
TEST(checking_sees_through_the_rounded_factors, EVERYWHERE)
{
    FOR_EACH (s, sizes)
        FOR_EACH_DOUBLE_TYPE (type) {
            if (!begin_mixed_case(sizes[s], 1))
                continue;
            wide a = dependent_rows(type, sizes[s]), b = wide_product(a, integer_matrix(type, sizes[s], 1, 3, 9));
            crout_report *reports = blank_reports(3);
            crout_solve(ctx, input_of(a, ANY_LAYOUT), input_of(b, ANY_LAYOUT), output_like(b, ANY_LAYOUT), reports);
            expect_singular_either_way(reports[2]);
            EXPECT(route(reports[2]) == CROUT_REPORT_FELL_BACK);
        }
}

TEST(leaves_single_precision_alone, ON_EACH_PLACE)
{
    if (!begin_mixed_case(50, 0))
        return;
    trial t = placed_trial(TRY_SOLVE, CROUT_F32, 50, 1, 1, ANY_DENSE);
    crout_report *report = blank_reports(1);
    EXPECT(expect_ok(run_trial(ctx, &t, report)) && expect_trial_result(&t) && route(*report) == 0);
}

/* The scratch does not depend on the entries. */
static double scratch_over_matrix(trial_kind kind, int mixed, int64_t n, int64_t columns)
{
    crout_context *context = use_new_context();
    crout_set(context, CROUT_SETTING_CHECK, 1);
    crout_set(context, CROUT_SETTING_MIXED, mixed);
    crout_set(context, CROUT_SETTING_STRICT, !mixed); /* the int8 product's scratch has a limit of its own */
    trial t = {.kind = kind, .a = wide_identity(CROUT_F64, n)};
    if (kind == TRY_SOLVE)
        t.b = uniform_matrix(CROUT_F64, n, columns, 1);
    place_trial(&t, BY_COLS);
    crout_statistics statistics = {0};
    expect_ok(run_trial(context, &t, NULL));
    expect_ok(crout_get_statistics(context, &statistics));
    return (double)statistics.peak_scratch_bytes / (double)packed_bytes(t.in_a);
}

TEST(extra_memory, ON_CPU | ON_CUDA | NOT_WHEN_SMALL)
{
    enum { N = 2048 };
    if (begin_case(N / 2, "mixed, one column"))
        expect_within(scratch_over_matrix(TRY_SOLVE, 1, N, 1), 0.75, "scratch over A");
    if (begin_case(N / 2, "mixed, many columns"))
        expect_within(scratch_over_matrix(TRY_SOLVE, 1, N, 40), 0.75, "scratch over A");
    if (begin_case(N / 2, "checked inverse"))
        expect_within(scratch_over_matrix(TRY_INV, 0, N, 0), 1.25, "scratch over A");
}
