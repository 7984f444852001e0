/* The CPU's kernels: each instruction set, and each size at which they change their way of working. */
#include "support/harness.h"

#include "api/context.h"
#include "cpu/kernels.h"
#include "cpu/use_threads.h"

static void restore_instruction_set(void *set)
{
    (void)choose_instruction_set(*(instruction_set *)set);
}

/* Chooses the set until the case ends. Returns false if the processor lacks it. */
static bool use_instruction_set(instruction_set set)
{
    instruction_set *before = case_memory(sizeof *before);
    *before = chosen_instruction_set();
    at_case_end(restore_instruction_set, before);
    describe_case("%s", instruction_set_name(set));
    return choose_instruction_set(set);
}

#define FOR_EACH_SET(set) for (instruction_set set = SET_PORTABLE; (set) < SET_COUNT; (set)++)

TEST(every_operation_on_every_set, ON_CPU)
{
    const int shapes[][2] = {{1, 19}, {3, 19}, {6, 17}, {7, 1}, {16, 9}, {17, 1}, {32, 3}, {33, 2}, {49, 1}, {131, 1}};
    FOR_EACH_SET(set)
    FOR_EACH (s, shapes)
        FOR_EACH_TYPE (type)
            FOR_EACH_TRIAL (kind)
                if (begin_case(shapes[s][0], "%s", trial_names[kind]) && use_instruction_set(set))
                    expect_trial_of(trial_data(kind, type, shapes[s][0], draw_between(1, shapes[s][0]), shapes[s][1]),
                                    ANY_LAYOUT);
}

TEST(lanes_give_the_same_bits_at_both_widths, ON_CPU)
{
    for (int n = 1; n <= MAX_EDGE_IN_LANES; n++)
        FOR_EACH_VERDICT_TRIAL (kind) {
            if (kind == TRY_INV_TRIANGULAR || kind == TRY_LU_SOLVE || !begin_case(n, "%s", trial_names[kind]) ||
                !use_instruction_set(SET_AVX512))
                continue;
            crout_set(ctx, CROUT_SETTING_CHECK, n % 2);
            trial t = placed_trial(kind, draw_type(), n, 2, 21, ANY_LAYOUT);
            expect_ok(run_trial(ctx, &t, NULL));
            wide widest = fetched(t.result);
            use_instruction_set(SET_AVX2);
            expect_ok(run_trial(ctx, &t, NULL));
            expect_same_bits(fetched(t.result), widest, "the result");
        }
}

/* Threads that share a matrix read packed tiles. The last row of tiles has one row, all of them, or a ragged strip. */
TEST(shared_cholesky_on_every_set, ON_CPU)
{
    const int sizes[] = {289, 336, 371};
    FOR_EACH_SET(set)
    FOR_EACH (s, sizes)
        FOR_EACH_TYPE (type) {
            if (!begin_case(sizes[s], "cholesky") || !use_instruction_set(set))
                continue;
            use_threads(MANY_THREADS);
            expect_trial_of(trial_data(TRY_CHOLESKY, type, sizes[s], 1, 1), ANY_LAYOUT);
        }
}

TEST(ties_go_to_the_first_row_after_swaps, ON_CPU)
{
    const int sizes[] = {3, 8, 20, 40, 70, 150};
    FOR_EACH_SET(set)
    FOR_EACH (s, sizes)
        for (int64_t count = 1; count <= 2; count++) {
            int64_t n = sizes[s];
            if (!begin_case(n, "ties") || !use_instruction_set(set))
                continue;
            /* Row 0 changes places with the last, and then ties with row 1, which it no longer precedes. */
            wide a = wide_zeros(draw_type(), n, 2, count);
            for (int64_t member = 0; member < count; member++)
                *at(a, n - 1, 0, member) = *at(a, 0, 1, member) = *at(a, 1, 1, member) = 1;
            view pivots = pivots_for(a);
            expect_ok(crout_lu(ctx, input_of(a, ANY_LAYOUT), output_like(a, ANY_LAYOUT), pivots, NULL));
            wide got = fetched(pivots);
            EXPECT(*at(got, 0, 0, count - 1) == (double)(n - 1) && *at(got, 1, 0, count - 1) == 1);
        }
}

/* A = L U with halves below L's diagonal and `pivot` all along U's. The factors are exact, the reciprocals are not. */
static void try_extreme_pivots(int type, int64_t n, int64_t count, wide_number pivot)
{
    wide a = wide_zeros(type, n, n, count), lu = wide_zeros(type, n, n, count);
    FOR_EACH_ENTRY (a, i, j, m) {
        *at(a, i, j, m) = i == j ? pivot : i > j ? pivot / 2 : 0;
        *at(lu, i, j, m) = i == j ? pivot : i > j ? 0.5 : 0;
    }
    view in = input_of(a, ANY_DENSE), factors = output_like(a, ANY_DENSE);
    expect_ok(crout_lu(ctx, in, factors, pivots_for(a), NULL));
    expect_equal(fetched(factors), lu, "LU");

    for (int64_t columns = 1; columns <= n; columns += n - 1) {
        wide b = wide_block(a, 0, 0, n, columns), x = wide_zeros(type, n, columns, count);
        FOR_EACH_ENTRY (x, i, j, m)
            *at(x, i, j, m) = i == j;
        view solution = output_like(x, ANY_DENSE);
        expect_ok(crout_solve_triangular(ctx, CROUT_LOWER, in, input_of(b, ANY_DENSE), solution, NULL));
        expect_equal(fetched(solution), x, "X");
    }
}

TEST(subnormal_and_huge_pivots, ON_CPU)
{
    const int shapes[][2] = {{2, 1}, {9, 5}, {20, 1}, {70, 1}, {140, 1}};
    FOR_EACH_SET(set)
    FOR_EACH (s, shapes)
        FOR_EACH_TYPE (type)
            for (int huge = 0; huge < 2; huge++) {
                if (!begin_case(shapes[s][0], huge ? "huge" : "subnormal") || !use_instruction_set(set))
                    continue;
                double size = huge ? 3 / smallest_normal_of(type) : 3 * smallest_normal_of(type) / 1024;
                try_extreme_pivots(type, shapes[s][0], shapes[s][1], complex_of(size, is_complex(type) ? size : 0));
            }
}

/* Six members: plain, badly scaled, tiny, singular behind rounding, with a zero column, and with a NaN. */
static wide troubled_batch(int type, int64_t n)
{
    wide a = shuffled_matrix(type, n, 6), graded = with_graded_cols(with_graded_rows(wide_member(a, 1), 20), 20);
    wide hopeless = conditioned_matrix(type, n, n, 1, 1e3 / unit_roundoff(type));
    FOR_EACH_ENTRY (graded, i, j, m) {
        *at(a, i, j, 1) = *at(graded, i, j, m);
        *at(a, i, j, 2) = rounded_to(type, *at(a, i, j, 2) * sqrt(smallest_normal_of(type)));
        *at(a, i, j, 3) = *at(hopeless, i, j, m);
        *at(a, i, n / 2, 4) = 0;
    }
    *at(a, n - 1, 0, 5) = NAN;
    return a;
}

static void expect_like_reports(crout_report in_lanes, crout_report general)
{
    expect_verdict(in_lanes, general.verdict, general.pivot);
    if (general.verdict != CROUT_OK)
        return;
    EXPECT(in_lanes.flags == general.flags);
    EXPECT(in_lanes.rcond <= 1.01 * general.rcond && 10 * in_lanes.rcond >= general.rcond);
}

TEST(checks_in_lanes_match_the_general_ones, ON_CPU)
{
    const int sizes[] = {3, 8, 17, 32};
    FOR_EACH_SET(set)
    FOR_EACH (s, sizes)
        FOR_EACH_TYPE (type)
            for (trial_kind kind = TRY_SOLVE; kind <= TRY_DET; kind++) {
                if (!begin_case(sizes[s], "%s", trial_names[kind]) || !use_instruction_set(set))
                    continue;
                trial t = trial_data(kind, type, sizes[s], 2, 6);
                t.a = troubled_batch(type, sizes[s]);
                place_trial(&t, ANY_LAYOUT);
                crout_report *in_lanes = blank_reports(6), *general = blank_reports(6);
                crout_set(ctx, CROUT_SETTING_CHECK, 1);
                crout_status status = run_trial(ctx, &t, in_lanes);
                wide with_reports = fetched(t.result);
                expect_status(status, run_trial(ctx, &t, NULL));
                expect_same_bits(fetched(t.result), with_reports, "the result without reports");

                crout_context *other = use_new_context();
                context_shrink_blocks(other, 8);
                crout_set(other, CROUT_SETTING_CHECK, 1);
                (void)run_trial(other, &t, general);
                /* Rounding may or may not leave member 3 a zero pivot. */
                for (int member = 0; member < 6; member++)
                    if (member != 3)
                        expect_like_reports(in_lanes[member], general[member]);
                EXPECT(in_lanes[3].rcond < 10 * unit_roundoff(type));
            }
}

/* Without reports, a bound stands in for the condition number wherever it can. */
TEST(verdicts_do_not_depend_on_asking_for_reports, ON_CPU)
{
    for (int round = 0; round < 400; round++) {
        int64_t n = 2 + round % (MAX_EDGE_IN_LANES - 1);
        if (!begin_case(n, "solve"))
            continue;
        trial t = trial_data(TRY_SOLVE, draw_type(), n, 2, 1);
        t.a = conditioned_matrix(t.a.type, n, n, 1, pow(1000, draw_uniform()) / unit_roundoff(t.a.type));
        place_trial(&t, ANY_DENSE);
        crout_set(ctx, CROUT_SETTING_CHECK, 1);
        expect_status(run_trial(ctx, &t, blank_reports(1)), run_trial(ctx, &t, NULL));
    }
}
