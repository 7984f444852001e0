/* Singular and non-finite matrices get a verdict and a sentence, and never a believable answer. */
#include "support/harness.h"

static const int sizes[] = {1, 6, 33, 70, 300};

/* CROUT_SINGULAR stands for whatever the kind says of a zero pivot. */
static void expect_bad_trial(trial t, crout_status verdict, int64_t pivot)
{
    place_trial(&t, ANY_DENSE);
    crout_report *report = blank_reports(1);
    crout_status status = verdict == CROUT_SINGULAR ? status_on_zero(t.kind) : verdict;
    verdict = verdict == CROUT_SINGULAR ? verdict_on_zero(t.kind) : verdict;
    if (!expect_status(status, run_trial(ctx, &t, report)) || !expect_verdict(*report, verdict, pivot))
        return;
    wide result = fetched(t.result);
    if (t.kind == TRY_LU)
        expect_pivots_in_range(fetched(t.pivots), t.a.rows);
    else if (status == CROUT_OK)
        EXPECT(*result.entries == 0 && creal(*fetched(t.log_magnitude).entries) == -INFINITY);
    else
        EXPECT(wide_is_all_nan(result));
    expect_status(status, run_trial(ctx, &t, NULL));
}

static void try_filled(double value, crout_status verdict, int64_t pivot)
{
    FOR_EACH_VERDICT_TRIAL (kind)
        FOR_EACH (s, sizes)
            if (begin_case(sizes[s], "%s", trial_names[kind])) {
                trial t = trial_data(kind, draw_type(), sizes[s], 2, 1);
                t.a = wide_filled(t.a.type, sizes[s], sizes[s], 1, value);
                t.flags = CROUT_LOWER;
                expect_bad_trial(t, verdict, pivot);
            }
}

TEST(all_zero, EVERYWHERE)
{
    try_filled(0, CROUT_SINGULAR, 0);
}

TEST(all_nan, EVERYWHERE)
{
    try_filled(NAN, CROUT_NOT_FINITE, -1);
}

TEST(all_infinite, EVERYWHERE)
{
    try_filled(INFINITY, CROUT_NOT_FINITE, -1);
}

TEST(one_bad_entry_anywhere, EVERYWHERE)
{
    const double values[] = {NAN, INFINITY, -INFINITY};
    FOR_EACH_VERDICT_TRIAL (kind)
        FOR_EACH (s, sizes)
            FOR_EACH (v, values) {
                int n = sizes[s];
                if (!begin_case(n, "%s with %g", trial_names[kind], values[v]))
                    continue;
                trial t = trial_data(kind, draw_type(), n, 2, 1);
                int64_t i = draw_between(0, n - 1), j = v == 2 ? i : draw_between(0, n - 1);
                bool imaginary = is_complex(t.a.type) && draw_bits() % 2 && (kind < TRY_CHOLESKY || i != j);
                *at(t.a, i, j, 0) = imaginary ? complex_of(1, values[v]) : values[v];
                t.flags = i >= j ? CROUT_LOWER : CROUT_UPPER;
                describe_case(" at (%d, %d),", (int)i, (int)j);
                expect_bad_trial(t, CROUT_NOT_FINITE, -1);
            }
}

TEST(a_zero_column_is_named, EVERYWHERE)
{
    for (trial_kind kind = TRY_LU; kind < TRIAL_KINDS; kind++)
        FOR_EACH (s, sizes)
            if (begin_case(sizes[s], "%s", trial_names[kind])) {
                trial t = trial_data(kind, draw_type(), sizes[s], 2, 1);
                int64_t zero = draw_between(0, sizes[s] - 1);
                for (int64_t i = 0; i < sizes[s]; i++)
                    *at(t.a, i, zero, 0) = *at(t.a, i, sizes[s] - 1, 0) = 0;
                expect_bad_trial(t, CROUT_SINGULAR, zero);
            }
}

TEST(bad_right_hand_sides_and_overflow, EVERYWHERE)
{
    const trial_kind kinds[] = {TRY_TRSM, TRY_LU_SOLVE, TRY_SOLVE};
    FOR_EACH (k, kinds)
        FOR_EACH (s, sizes)
            for (int overflows = 0; overflows < 2; overflows++) {
                if (!begin_case(sizes[s], "%s, %s", trial_names[kinds[k]], overflows ? "overflow" : "NaN in B"))
                    continue;
                trial t = trial_data(kinds[k], draw_type(), sizes[s], 2, 1);
                if (overflows) {
                    t.a = wide_scaled(t.a, 0x1p-40);
                    t.b = wide_scaled(t.b, 1 / smallest_normal_of(t.b.type));
                } else {
                    *at(t.b, draw_between(0, sizes[s] - 1), 1, 0) = NAN;
                }
                place_trial(&t, ANY_DENSE);
                crout_report *report = blank_reports(1);
                if (expect_status(CROUT_NOT_FINITE, run_trial(ctx, &t, report)))
                    expect_verdict(*report, CROUT_NOT_FINITE, -1);
            }
}

TEST(the_sentence_says_singular, ON_EACH_PLACE)
{
    if (!begin_case(2, "inv"))
        return;
    trial t = {.kind = TRY_INV, .a = wide_from_rows(CROUT_F64, 2, 2, (double[]){1, 2, 2, 4})};
    place_trial(&t, BY_ROWS);
    expect_status(CROUT_SINGULAR, run_trial(ctx, &t, NULL));
    EXPECT(strstr(crout_last_error(), "singular"));
}
