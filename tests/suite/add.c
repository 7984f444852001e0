#include "support/harness.h"

static trial sum_of(wide a, wide b)
{
    return (trial){.kind = TRY_ADD, .a = a, .b = b};
}

TEST(random_shapes, EVERYWHERE)
{
    for (int round = 0; round < 100; round++)
        if (begin_case(1, "add")) {
            int type = draw_type();
            int64_t rows = draw_size(case_size_limit()), cols = draw_size(case_size_limit());
            wide a = uniform_matrix(type, rows, cols, 1);
            expect_trial_of(sum_of(a, uniform_matrix(type, rows, cols, 1)), ANY_LAYOUT);
        }
}

TEST(each_mix_of_directions, EVERYWHERE)
{
    for (int mix = 0; mix < 8; mix++)
        FOR_EACH_TYPE (type)
            if (begin_case(40, "add")) {
                int64_t rows = smaller(case_size_limit(), 192), cols = smaller(case_size_limit(), 132);
                wide a = uniform_matrix(type, rows, cols, 1);
                trial t = sum_of(a, uniform_matrix(type, rows, cols, 1));
                t.in_a = input_of(t.a, mix & 1 ? BY_ROWS : BY_COLS);
                t.in_b = input_of(t.b, mix & 2 ? BY_ROWS : BY_COLS);
                t.result = output_like(t.a, mix & 4 ? BY_ROWS : BY_COLS);
                expect_trial(&t);
            }
}

static void expect_scaled_sum(wide_number alpha, wide a, wide_number beta, wide b, wide sum)
{
    double worst = 0;
    FOR_EACH_ENTRY (sum, i, j, m) {
        wide_number first = alpha == 0 ? 0 : alpha * *at(a, i, j, m), second = beta == 0 ? 0 : beta * *at(b, i, j, m);
        double off = modulus_of(*at(sum, i, j, m) - (first + second));
        worst = worse_of(worst, off == 0 ? 0 : off / (modulus_of(first) + modulus_of(second)));
    }
    expect_within(worst / unit_roundoff(sum.type), 8, "the error in units of roundoff");
}

TEST(factors_and_unread_operands, EVERYWHERE)
{
    const double factors[] = {0, 1, -1, 0.375};
    FOR_EACH (f, factors)
        FOR_EACH (g, factors)
            FOR_EACH_TYPE (type) {
                if (!begin_case(20, "alpha %g, beta %g", factors[f], factors[g]))
                    continue;
                wide_number alpha = f == 3 ? draw_number(type) : factors[f];
                wide_number beta = g == 3 ? draw_number(type) : factors[g];
                wide unread = wide_filled(type, 19, 13, 2, NAN);
                wide a = alpha == 0 ? unread : uniform_matrix(type, 19, 13, 2);
                wide b = beta == 0 ? unread : uniform_matrix(type, 19, 13, 2);
                view in_a = input_of(a, ANY_LAYOUT), in_b = input_of(b, ANY_LAYOUT), c = output_like(a, ANY_LAYOUT);
                if (expect_ok(crout_add_scaled(ctx, scalar_of(alpha), in_a, scalar_of(beta), in_b, c)))
                    expect_scaled_sum(alpha, a, beta, b, fetched(c));
            }
}

TEST(special_values_pass_through, EVERYWHERE)
{
    FOR_EACH_TYPE (type) {
        if (!begin_case(6, "add"))
            continue;
        double tiny = smallest_normal_of(type) / 1024;
        wide a = wide_from_rows(type, 2, 3, (double[]){INFINITY, INFINITY, NAN, tiny, tiny, 1});
        wide b = wide_from_rows(type, 2, 3, (double[]){1, -INFINITY, 1, tiny, 0, -1});
        expect_trial_of(sum_of(a, b), ANY_LAYOUT);
    }
}
