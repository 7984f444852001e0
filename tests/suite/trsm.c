/* Triangular solves and inverses. The triangle that must not be read holds NaN. */
#include "support/harness.h"

static unsigned flags_of_case(int number)
{
    return (number & 1 ? CROUT_UPPER : CROUT_LOWER) | (number & 2 ? CROUT_UNIT : 0) | (number & 4 ? CROUT_RIGHT : 0);
}

static void try_trsm(unsigned flags, wide t, int64_t sides, test_layout layout)
{
    wide b = flags & CROUT_RIGHT ? uniform_matrix(t.type, sides, t.rows, t.count)
                                 : uniform_matrix(t.type, t.rows, sides, t.count);
    wide_number alpha = draw_bits() % 2 ? 1 : draw_number(t.type);
    bool in_place = draw_bits() % 2;
    view in_t = input_of(wide_triangle_in_nan(t, flags), layout);
    view in_b = in_place ? in_out_of(b, layout) : input_of(b, layout), x = in_place ? in_b : output_like(b, layout);
    if (expect_ok(crout_trsm(ctx, flags, scalar_of(alpha), in_t, in_b, x, NULL)))
        expect_triangular_solution(flags, alpha, t, b, fetched(x));
}

TEST(all_cases, EVERYWHERE)
{
    const int sides[] = {1, 3, 16, 75}, sizes[] = {13, 67, 290};
    for (int number = 0; number < 8; number++)
        FOR_EACH (s, sides)
            FOR_EACH (n, sizes)
                FOR_EACH_TYPE (type)
                    if ((n < 2 || (number + s + type) % 4 == 0) &&
                        begin_case(sizes[n], "flags %u", flags_of_case(number)))
                        try_trsm(flags_of_case(number), tame_triangles(type, sizes[n], 1), sides[s], ANY_LAYOUT);
}

TEST(large_with_few_sides, ON_CPU | ON_CUDA | ON_CUDA_PORTABLE)
{
    const int sides[] = {1, 3, 16};
    FOR_EACH (s, sides)
        for (int number = 0; number < 2; number++)
            if (begin_case(600, "flags %u", flags_of_case(number + 2 * s)))
                try_trsm(flags_of_case(number + 2 * s), tame_triangles(draw_type(), 1100, 1), sides[s], ANY_DENSE);
}

/* On a GPU these take the chain, in one cluster or several, and the chain of slabs. The last number is the case's size.
 */
TEST(several_leaves_in_one_launch, ON_CUDA | ON_CUDA_PORTABLE)
{
    const int shapes[][4] = {{129, 1, 9, 60},   {200, 3, 3, 60},    {140, 40, 1, 60},
                             {290, 33, 2, 60},  {257, 2, 150, 600}, {900, 200, 1, 600},
                             {1030, 1, 1, 100}, {1200, 6, 2, 600},  {2200, 1, 1, 600}};
    FOR_EACH (s, shapes)
        FOR_EACH_TYPE (type)
            if (begin_case(shapes[s][3], "trsm"))
                expect_trial_of(trial_data(TRY_TRSM, type, shapes[s][0], shapes[s][1], shapes[s][2]), ANY_LAYOUT);
}

TEST(small_with_many_sides, EVERYWHERE)
{
    for (int number = 0; number < 8; number++)
        if (begin_case(130, "flags %u", flags_of_case(number))) {
            int type = draw_type();
            try_trsm(flags_of_case(number), tame_triangles(type, draw_size(40), 1), 3001, ANY_DENSE);
        }
}

TEST(batches_in_all_cases, EVERYWHERE)
{
    const int sizes[] = {3, 17, 45};
    for (int number = 0; number < 8; number++)
        FOR_EACH (n, sizes)
            FOR_EACH_TYPE (type)
                if (begin_case(sizes[n], "flags %u", flags_of_case(number))) {
                    wide t = tame_triangles(type, sizes[n], 5);
                    try_trsm(flags_of_case(number), t, draw_size(40), ANY_LAYOUT);
                }
}

/* B is T times a modest X, which multiplying by inverted diagonal blocks gets badly wrong. */
TEST(ill_conditioned_triangles, EVERYWHERE)
{
    const int sides[] = {1, 16, 70};
    FOR_EACH (s, sides)
        for (int number = 0; number < 4; number++)
            FOR_EACH_TYPE (type) {
                if (!begin_case(70, "trsm"))
                    continue;
                trial t = {.kind = TRY_TRSM, .flags = flags_of_case(number), .a = tame_triangles(type, 70, 1)};
                FOR_EACH_ENTRY (t.a, i, j, m)
                    if (i != j)
                        *at(t.a, i, j, m) = rounded_to(type, 2 * draw_number(type));
                wide x = uniform_matrix(type, 70, sides[s], 1);
                t.b = wide_as_type(wide_product(wide_triangle(t.a, t.flags), x), type);
                expect_trial_of(t, ANY_DENSE);
            }
}

TEST(inverses_in_all_cases, EVERYWHERE)
{
    for (int number = 0; number < 4; number++)
        for (int count = 1; count <= 3; count += 2)
            FOR_EACH_TYPE (type)
                if (begin_case(1, "inv_triangular")) {
                    trial t =
                        trial_data(TRY_INV_TRIANGULAR, type, draw_size(smaller(case_size_limit(), 140)), 0, count);
                    t.flags = flags_of_case(number);
                    expect_trial_of(t, ANY_LAYOUT);
                }
}

/* The pivot is counted in the triangle as it was passed, whichever way the solve runs through it. */
TEST(zero_on_the_diagonal, EVERYWHERE)
{
    const int sizes[] = {6, 70};
    for (int number = 0; number < 8; number++)
        FOR_EACH (s, sizes) {
            unsigned flags = flags_of_case(number);
            int n = sizes[s];
            if (!begin_case(n, "flags %u", flags))
                continue;
            wide t = tame_triangles(draw_type(), n, 1), b = uniform_matrix(t.type, n, n, 1);
            *at(t, 1, 1, 0) = 0;
            view in_t = input_of(t, ANY_LAYOUT), in_b = input_of(b, ANY_LAYOUT), x = output_like(b, ANY_LAYOUT);
            crout_report *report = blank_reports(1);
            crout_status status = crout_solve_triangular(ctx, flags, in_t, in_b, x, report);
            if (flags & CROUT_UNIT) {
                if (expect_ok(status))
                    expect_triangular_solution(flags, 1, t, b, fetched(x));
            } else if (expect_status(CROUT_SINGULAR, status) && expect_verdict(*report, CROUT_SINGULAR, 1)) {
                EXPECT(wide_is_all_nan(fetched(x)));
            }
        }
}
