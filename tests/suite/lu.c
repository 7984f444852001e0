/* LU of rectangles, its pivots, and solves with its factors. */
#include "support/harness.h"

static void try_lu(wide a, test_layout layout)
{
    bool in_place = draw_bits() % 2;
    view in = in_place ? in_out_of(a, layout) : input_of(a, layout), lu = in_place ? in : output_like(a, layout);
    view pivots = output_of(CROUT_I32, smaller(a.rows, a.cols), 1, a.count, ANY_LAYOUT);
    if (expect_ok(crout_lu(ctx, in, lu, draw_bits() % 2 ? pivots : transposed(pivots), NULL)))
        expect_factors(a, fetched(lu), fetched(pivots));
}

TEST(known_factors, EVERYWHERE)
{
    FOR_EACH_TYPE (type) {
        if (!begin_case(3, "lu"))
            continue;
        trial t = {.kind = TRY_LU, .a = wide_from_rows(type, 3, 3, (double[]){1, 1.5, 4, 2, 4, 4, 4, 4, 4})};
        place_trial(&t, ANY_LAYOUT);
        if (!expect_trial(&t))
            continue;
        expect_equal(fetched(t.result), wide_from_rows(type, 3, 3, (double[]){4, 4, 4, 0.5, 2, 2, 0.25, 0.25, 2.5}),
                     "LU");
        expect_equal(fetched(t.pivots), wide_from_rows(CROUT_F64, 3, 1, (double[]){2, 1, 2}), "pivots");
    }
}

TEST(random_rectangles, EVERYWHERE)
{
    for (int round = 0; round < 200; round++)
        if (begin_case(1, "lu")) {
            int64_t most = smaller(case_size_limit(), 300), rows = draw_size(most), cols = draw_size(most);
            try_lu(uniform_matrix(draw_type(), rows, cols, round % 4 ? 1 : 3), ANY_LAYOUT);
        }
}

TEST(tall_and_wide, EVERYWHERE)
{
    const int shapes[][3] = {{300, 9, 40},    {9, 300, 40},    {1100, 35, 130}, {2100, 40, 300},
                             {4200, 33, 400}, {40, 2100, 300}, {700, 300, 600}, {300, 700, 600}}; /* and the size */
    FOR_EACH (s, shapes)
        FOR_EACH_TYPE (type)
            if (begin_case(shapes[s][2], "lu"))
                try_lu(uniform_matrix(type, shapes[s][0], shapes[s][1], 1), ANY_DENSE);
}

/* On a GPU with clusters, a panel and the update before it are one launch. Its slabs end in and between strips.
 * In f32, rows are read 16 bytes at a time if they both start and end at a multiple of that. */
TEST(panels_that_follow_each_other, ON_CUDA)
{
    const int shapes[][3] = {{200, 200, 60},  {290, 97, 60},      {290, 108, 60},   {193, 330, 60},
                             {577, 130, 300}, {1030, 70, 60},     {1217, 130, 300}, {2090, 2075, 1500},
                             {2300, 148, 60}, {2370, 2370, 1500}, {4161, 160, 600}};
    const struct {
        int type;
        test_layout layout;
    } forms[] = {{CROUT_F64, ODD_COLS},
                 {CROUT_F64, BY_ROWS},
                 {CROUT_F32, ODD_COLS},
                 {CROUT_F32, ODD_ROWS},
                 {CROUT_F32, PADDED_ROWS}};
    FOR_EACH (s, shapes)
        FOR_EACH (f, forms)
            if (begin_case(shapes[s][2], "lu"))
                try_lu(uniform_matrix(forms[f].type, shapes[s][0], shapes[s][1], 1), forms[f].layout);
}

/* A caller's swaps may point upwards, which LU's own never do, and on a GPU a member's may be out of range. */
TEST(batches_solve_with_any_swaps, EVERYWHERE)
{
    /* Orders and counts. The last two are too large for a fused kernel, so their swaps are composed into moves. */
    const int batches[][2] = {{1, 19}, {2, 19}, {5, 19},  {9, 19},    {17, 19},
                              {33, 3}, {53, 3}, {100, 3}, {140, 130}, {530, 3}};
    FOR_EACH (s, batches)
        for (unsigned flags = 0; flags <= (CROUT_TRANSPOSE | CROUT_CONJUGATE); flags += CROUT_TRANSPOSE) {
            int64_t n = batches[s][0], count = batches[s][1];
            if (!begin_case(n > 100 ? 600 : smaller(n, 40), "flags %u", flags))
                continue;
            wide lu = tame_triangles(draw_type(), n, count), pivots = wide_zeros(CROUT_I32, n, 1, count);
            wide a = wide_product(wide_triangle(lu, CROUT_LOWER | CROUT_UNIT), wide_triangle(lu, CROUT_UPPER));
            for (int64_t m = 0; m < count; m++)
                for (int64_t k = n - 1; k >= 0; k--) {
                    int64_t other = draw_between(0, n - 1);
                    *at(pivots, k, 0, m) = (double)other;
                    for (int64_t j = 0; j < n; j++) {
                        wide_number kept = *at(a, k, j, m);
                        *at(a, k, j, m) = *at(a, other, j, m);
                        *at(a, other, j, m) = kept;
                    }
                }
            bool spoils = config->data_device != CROUT_CPU;
            if (spoils)
                *at(pivots, n / 2, 0, 1) = (double)n;
            wide b = uniform_matrix(lu.type, n, draw_between(1, 6), count);
            view x = output_like(b, ANY_LAYOUT);
            crout_report *reports = blank_reports(count);
            expect_status(spoils ? CROUT_BAD_ARGUMENT : CROUT_OK,
                          crout_lu_solve(ctx, flags, input_of(lu, ANY_LAYOUT), input_of(pivots, ANY_LAYOUT),
                                         input_of(b, ANY_LAYOUT), x, reports));
            wide got = fetched(x);
            EXPECT(!spoils || (reports[1].verdict == CROUT_BAD_ARGUMENT && wide_is_all_nan(wide_member(got, 1))));
            for (int64_t m = 0; m < count; m += 2)
                if (expect_verdict(reports[m], CROUT_OK, -1))
                    expect_within(
                        solution_ratio(wide_flipped(wide_member(a, m), flags), wide_member(b, m), wide_member(got, m)),
                        RATIO_LIMIT, "the residual's ratio");
        }
}

TEST(many_blocks, ON_CPU | ON_CUDA | ON_CUDA_PORTABLE | NOT_WHEN_SMALL)
{
    if (begin_case(1500, "lu"))
        try_lu(uniform_matrix(CROUT_F32, 1500, 1500, 1), BY_COLS);
    if (begin_case(600, "lu"))
        try_lu(uniform_matrix(CROUT_F64, 1300, 1300, 1), BY_ROWS);
}

/* Every column is all ties, and taking the first of them makes no swap. */
TEST(ties_go_to_the_first_row, EVERYWHERE)
{
    const int heights[] = {7, 20, 70, 600, 3000};
    FOR_EACH (h, heights)
        FOR_EACH_TYPE (type) {
            if (!begin_case(heights[h] / 5, "lu"))
                continue;
            int64_t cols = smaller(heights[h], 40);
            wide a = wide_filled(type, heights[h], cols, 1 + type % 2, -1);
            trial t = {.kind = TRY_LU, .a = wide_triangle(a, CROUT_LOWER | CROUT_UNIT)};
            place_trial(&t, ANY_DENSE);
            if (expect_trial(&t))
                expect_equal(fetched(t.result), t.a, "LU");
        }
}

TEST(solves_transposed_and_conjugated, EVERYWHERE)
{
    const unsigned flags[] = {0, CROUT_TRANSPOSE, CROUT_CONJUGATE, CROUT_TRANSPOSE | CROUT_CONJUGATE};
    const int sides[] = {1, 3, 16, 50};
    FOR_EACH (f, flags)
        FOR_EACH (s, sides)
            FOR_EACH_TYPE (type) {
                if (!begin_case(1, "flags %u", flags[f]))
                    continue;
                int64_t n = draw_size(smaller(case_size_limit(), 140));
                trial t = placed_trial(TRY_LU_SOLVE, type, n, sides[s], draw_between(1, 2), ANY_LAYOUT);
                if (!expect_ok(crout_lu(ctx, t.in_a, t.factors, t.pivots, NULL)))
                    continue;
                wide lu = fetched(t.factors);
                view kept = input_of(lu, ANY_LAYOUT), pivots = input_of(fetched(t.pivots), ANY_LAYOUT);
                if (expect_ok(crout_lu_solve(ctx, flags[f], kept, pivots, t.in_b, t.result, NULL)))
                    expect_solution(wide_flipped(t.a, flags[f]), t.b, fetched(t.result));
            }
}

/* Half of the entries are zero and a few are huge, so that a rounding error which doesn't belong to an entry's own
 * terms stands out. */
TEST(factors_are_right_entry_by_entry, EVERYWHERE)
{
    for (int n = 5; n <= 200; n += 1 + n / 2)
        FOR_EACH_TYPE (type) {
            if (!begin_case(n, "lu"))
                continue;
            wide a = uniform_matrix(type, n, n, 1 + 6000 / (n * n));
            FOR_EACH_ENTRY (a, i, j, m)
                *at(a, i, j, m) *= draw_bits() % 2 ? 0 : draw_bits() % 25 ? 1 : 0x1p22;
            view packed = output_like(a, ANY_LAYOUT), pivots = pivots_for(a);
            (void)crout_lu(ctx, input_of(a, ANY_LAYOUT), packed, pivots, blank_reports(a.count));
            wide lu = fetched(packed), swaps = fetched(pivots);
            if (!expect_pivots_in_range(swaps, n))
                continue;
            a = wide_copy(a);
            FOR_EACH_ENTRY (a, i, j, m) {
                wide_number *other = at(a, (int64_t)creal(*at(swaps, i, 0, m)), j, m), moved = *other;
                *other = *at(a, i, j, m);
                *at(a, i, j, m) = moved;
            }
            expect_product(1, wide_triangle(lu, CROUT_LOWER | CROUT_UNIT), wide_triangle(lu, CROUT_UPPER), 0, a, a);
        }
}
