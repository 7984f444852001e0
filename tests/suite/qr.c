/* QR of rectangular and hard matrices, and what is done with its factors. Its trial has the square sizes. */
#include "support/harness.h"

static const unsigned turns[] = {0, CROUT_TRANSPOSE, CROUT_CONJUGATE, CROUT_TRANSPOSE | CROUT_CONJUGATE};

static wide upper_rows(wide packed, int64_t rows)
{
    wide r = wide_block(packed, 0, 0, rows, packed.cols);
    FOR_EACH_ENTRY (r, i, j, m)
        *at(r, i, j, m) = i <= j ? *at(r, i, j, m) : 0;
    return r;
}

static void try_qr(wide a, test_layout layout)
{
    int64_t k = smaller(a.rows, a.cols);
    bool in_place = draw_bits() % 2;
    view in = in_place ? in_out_of(a, layout) : input_of(a, layout), packed = in_place ? in : output_like(a, layout);
    view tau = output_of(a.type, k, 1, a.count, ANY_LAYOUT), q = output_of(a.type, a.rows, k, a.count, layout);
    if (expect_ok(crout_qr(ctx, in, packed, tau, NULL)) && expect_ok(crout_qr_form(ctx, packed, tau, q)))
        expect_qr(a, fetched(q), upper_rows(fetched(packed), k));
}

/* LAPACK's geqrf gives these: beta has the sign opposite to alpha's, and a finished column gets no reflector. */
TEST(follows_lapacks_conventions, EVERYWHERE)
{
    FOR_EACH_TYPE (type)
        for (int rows = 2; rows <= 600; rows += 299) {
            if (!begin_case(2, "%d rows", rows))
                continue;
            wide a = wide_zeros(type, rows, 2, draw_between(1, 2)), wanted = wide_copy(a);
            wide taus = wide_zeros(type, 2, 1, a.count);
            for (int m = 0; m < a.count; m++) {
                *at(a, 1, 0, m) = 2, *at(a, 0, 1, m) = 3, *at(a, 1, 1, m) = 5;
                *at(wanted, 0, 0, m) = -2, *at(wanted, 1, 0, m) = 1, *at(wanted, 0, 1, m) = -5,
                                  *at(wanted, 1, 1, m) = -3;
                *at(taus, 0, 0, m) = 1;
            }
            view packed = output_like(a, ANY_LAYOUT), tau = output_like(taus, ANY_LAYOUT);
            if (expect_ok(crout_qr(ctx, input_of(a, ANY_LAYOUT), packed, tau, NULL)))
                (void)(expect_equal(fetched(packed), wanted, "QR") && expect_equal(fetched(tau), taus, "tau"));
        }
}

/* The edges of the fused kernels, of the panels' widths, and of the rows that a block holds. */
TEST(shapes_around_every_edge, EVERYWHERE)
{
    const int heights[] = {4, 16, 32, 64, 128, 160, 256, 288, 512, 544, 1056}, widths[] = {4, 8, 16, 32, 64, 128};
    FOR_EACH (h, heights)
        FOR_EACH (w, widths)
            for (int beside = 0; beside < 4; beside++) {
                int rows = heights[h] + beside % 2, cols = widths[w] + beside / 2;
                if (begin_case(larger(rows / 4, cols), "%d x %d", rows, cols))
                    try_qr(uniform_matrix(draw_type(), rows, cols,
                                          rows * cols < 3000 ? draw_between(1, 19) : draw_between(1, 2)),
                           ANY_LAYOUT);
            }
}

TEST(any_shape, EVERYWHERE)
{
    for (int i = 0; i < 60; i++) {
        int rows = 1 + i * 37 % 230, cols = 1 + i * 53 % 170;
        if (begin_case(larger(rows, cols), "%d x %d", rows, cols))
            try_qr(uniform_matrix(draw_type(), rows, cols, draw_between(1, 3)), ANY_LAYOUT);
    }
}

/* A cluster with each number of rows a thread, narrower panels, a grid, and a panel that stays in memory. */
TEST(tall_panels, ON_CPU | ON_CUDA | ON_CUDA_PORTABLE)
{
    const int shapes[][3] = {{1500, 40, 1},  {3000, 33, 2},  {2500, 9, 20},   {6000, 35, 1},  {12000, 34, 1},
                             {20000, 37, 1}, {40000, 33, 3}, {100000, 20, 1}, {300000, 9, 1}, {700000, 10, 1}};
    FOR_EACH (s, shapes)
        FOR_EACH_TYPE (type)
            if ((shapes[s][0] < 30000 || type % 2 == s % 2) && begin_case(shapes[s][0] / 100, "%d rows", shapes[s][0]))
                try_qr(uniform_matrix(type, shapes[s][0], shapes[s][1], shapes[s][2]), ANY_DENSE);
}

TEST(many_blocks, ON_CPU | ON_CUDA | NOT_WHEN_SMALL)
{
    const int shapes[][3] = {{CROUT_F32, 2100, 2060}, {CROUT_F64, 1300, 1900}, {CROUT_C64, 2600, 900}};
    FOR_EACH (s, shapes)
        if (begin_case(shapes[s][1], "qr"))
            try_qr(uniform_matrix(shapes[s][0], shapes[s][1], shapes[s][2], 1), ANY_DENSE);
}

static wide hard_matrix(int form, int type, int64_t rows, int64_t cols, int64_t count)
{
    double far = is_single(type) ? 0x1p118 : 0x1p1012;
    wide a = uniform_matrix(type, rows, cols, count);
    switch (form) {
    case 0: return conditioned_matrix(type, rows, cols, count, 1 / unit_roundoff(type));
    case 1:
        return wide_as_type(
            wide_product(integer_matrix(type, rows, 2, count, 5), integer_matrix(type, 2, cols, count, 5)), type);
    case 2: return wide_scaled(a, far);
    case 3: return wide_as_type(wide_scaled(a, 1 / far), type);
    case 4: return with_graded_rows(a, is_single(type) ? 100 : 900);
    case 5: return with_graded_cols(a, is_single(type) ? 100 : 900);
    default:
        FOR_EACH_ENTRY (a, i, j, m)
            *at(a, i, j, m) = form == 6 && j % 3 == 1 ? *at(a, i, j, m) : 0;
        return a;
    }
}

TEST(hard_matrices, EVERYWHERE)
{
    const char *const forms[] = {"condition 1/u", "rank 2",         "near overflow", "near underflow",
                                 "graded rows",   "graded columns", "zero columns",  "zeros"};
    const int shapes[][3] = {{4, 3, 9}, {30, 20, 2}, {20, 45, 1}, {300, 40, 1}, {140, 135, 1}};
    FOR_EACH (f, forms)
        FOR_EACH (s, shapes)
            FOR_EACH_TYPE (type)
                if (begin_case(shapes[s][1], "%s", forms[f]))
                    try_qr(hard_matrix(f, type, shapes[s][0], shapes[s][1], shapes[s][2]), ANY_LAYOUT);
}

/* What is left of the second column after the first reflector is far too small to be squared. */
TEST(a_tiny_remainder_keeps_its_digits, EVERYWHERE)
{
    FOR_EACH_TYPE (type)
        for (int rows = 3; rows < 700; rows += 600) {
            if (!begin_case(3, "%d rows", rows))
                continue;
            double tiny = is_single(type) ? 0x1p-120 : 0x1p-1000;
            wide a = wide_zeros(type, rows, 2, draw_between(1, 2));
            for (int m = 0; m < a.count; m++)
                *at(a, 0, 0, m) = *at(a, 0, 1, m) = 1, *at(a, 1, 1, m) = 3 * tiny, *at(a, rows - 1, 1, m) = 4 * tiny;
            view packed = output_like(a, ANY_LAYOUT);
            if (expect_ok(
                    crout_qr(ctx, input_of(a, ANY_LAYOUT), packed, output_of(type, 2, 1, a.count, BY_COLS), NULL)))
                expect_within(modulus_of(*at(fetched(packed), 1, 1, 0) / tiny + 5), 20 * unit_roundoff(type),
                              "R's error");
        }
}

TEST(nan_and_inf_spoil_only_their_member, EVERYWHERE)
{
    const int shapes[][2] = {{3, 3}, {20, 9}, {9, 40}, {300, 70}};
    FOR_EACH (s, shapes)
        for (int form = 0; form < 4; form++) {
            if (!begin_case(shapes[s][1], "form %d", form))
                continue;
            wide a = uniform_matrix(draw_type(), shapes[s][0], shapes[s][1], 3);
            int64_t k = smaller(a.rows, a.cols);
            *at(a, draw_between(0, a.rows - 1), form / 2 ? a.cols - 1 : 0, 1) = form % 2 ? NAN : INFINITY;
            view q = output_of(a.type, a.rows, k, 3, ANY_LAYOUT), r = output_of(a.type, k, a.cols, 3, ANY_LAYOUT);
            crout_report *reports = blank_reports(3);
            expect_status(CROUT_NOT_FINITE, crout_qr_explicit(ctx, input_of(a, ANY_LAYOUT), q, r, reports));
            for (int m = 0; m < 3; m++)
                if (expect_verdict(reports[m], m == 1 ? CROUT_NOT_FINITE : CROUT_OK, -1) && m != 1)
                    expect_qr(wide_member(a, m), wide_member(fetched(q), m), wide_member(fetched(r), m));
        }
}

static bool expect_near(wide got, wide wanted, double roundoffs, const char *what)
{
    double worst = 0, largest = 0;
    FOR_EACH_ENTRY (got, i, j, m) {
        worst = worse_of(worst, modulus_of(*at(got, i, j, m) - *at(wanted, i, j, m)));
        largest = worse_of(largest, modulus_of(*at(wanted, i, j, m)));
    }
    return expect_within(worst, roundoffs * unit_roundoff(got.type) * largest, what);
}

TEST(the_full_q_is_formed_and_applied_alike, EVERYWHERE)
{
    const int shapes[][3] = {{4, 2, 7}, {13, 30, 2}, {50, 37, 1}, {270, 70, 1}};
    FOR_EACH (s, shapes)
        for (int form = 0; form < 8; form++) {
            int rows = shapes[s][0], cols = shapes[s][1], count = shapes[s][2], type = CROUT_F32 + (form + s) % 4;
            if (!begin_case(cols, "flags %u, on the right %d", turns[form % 4], form / 4))
                continue;
            wide a = uniform_matrix(type, rows, cols, form % 2 ? 1 : count);
            wide b = uniform_matrix(type, form / 4 ? 5 : rows, form / 4 ? rows : 5, count);
            view in = input_of(a, ANY_LAYOUT), packed = output_like(a, ANY_LAYOUT), x = in_out_of(b, ANY_LAYOUT);
            view tau = output_of(type, 1, smaller(rows, cols), a.count, ANY_LAYOUT);
            view q = output_of(type, rows, rows, a.count, ANY_LAYOUT), r = output_like(a, ANY_LAYOUT);
            if (!expect_ok(crout_qr_explicit(ctx, in, q, r, NULL)) || !expect_qr(a, fetched(q), fetched(r)) ||
                !expect_ok(crout_qr(ctx, in, packed, tau, NULL)) ||
                !expect_ok(crout_qr_apply(ctx, turns[form % 4] | (form / 4 ? CROUT_RIGHT : 0), packed, tau, x, x)))
                continue;
            wide turned = wide_flipped(fetched(q), turns[form % 4]);
            expect_near(fetched(x), form / 4 ? wide_product(b, turned) : wide_product(turned, b), 10 * rows,
                        "X's error");
        }
}

TEST(kept_factors_of_a_square, EVERYWHERE)
{
    for (int n = 1; n < 200; n = 4 * n + 3)
        for (int form = 0; form < 8; form++) {
            if (!begin_case(n, "flags %u, check %d", turns[form % 4], form / 4))
                continue;
            wide a = shuffled_matrix(form % 3 ? CROUT_C64 + form % 2 : draw_type(), n, draw_between(1, 2));
            wide b = uniform_matrix(a.type, n, 2, a.count), signs = wide_zeros(a.type, 1, 1, a.count),
                 logs = wide_copy(signs);
            view x = output_like(b, ANY_LAYOUT), inverse = output_like(a, ANY_LAYOUT);
            crout_factors *kept = NULL;
            crout_determinant d[2];
            crout_set(ctx, CROUT_SETTING_CHECK, form / 4);
            if (expect_ok(crout_factor_qr(ctx, input_of(a, ANY_LAYOUT), &kept, NULL)) &&
                expect_ok(crout_factors_solve(ctx, turns[form % 4], kept, input_of(b, ANY_LAYOUT), x, NULL)) &&
                expect_ok(crout_factors_inv(ctx, kept, inverse, NULL)) &&
                expect_ok(crout_factors_det(ctx, kept, d, NULL))) {
                expect_solution(wide_flipped(a, turns[form % 4]), b, fetched(x));
                expect_inverse(a, fetched(inverse));
                for (int m = 0; m < a.count; m++) {
                    signs.entries[m] = complex_of(crout_determinant_sign(d[m]).re, crout_determinant_sign(d[m]).im);
                    logs.entries[m] = crout_determinant_log(d[m]);
                }
                expect_determinants(a, signs, logs);
            }
            crout_factors_free(kept);
        }
}

TEST(kept_factors_of_a_tall_matrix, EVERYWHERE)
{
    for (int n = 2; n < 100; n *= 6)
        FOR_EACH (t, turns) {
            if (!begin_case(n, "flags %u", turns[t]))
                continue;
            wide a = conditioned_matrix(t % 2 ? draw_type() : CROUT_C128, 4 * n, n, 1, 10),
                 turned = wide_flipped(a, turns[t]);
            wide b = uniform_matrix(a.type, turned.rows, 2, 3);
            view in_b = input_of(b, ANY_LAYOUT), x = output_of(a.type, turned.cols, 2, 3, ANY_LAYOUT);
            view wanted = output_of(a.type, turned.cols, 2, 3, BY_COLS);
            crout_factors *kept = NULL;
            if (expect_ok(crout_factor_qr(ctx, input_of(a, ANY_LAYOUT), &kept, NULL)) &&
                expect_ok(crout_factors_solve(ctx, turns[t], kept, in_b, x, NULL)) &&
                expect_ok(crout_lstsq(ctx, CROUT_DEFAULT_RCOND, input_of(turned, BY_COLS), in_b, wanted, NULL)))
                expect_near(fetched(x), fetched(wanted), 1000, "X's error");
            expect_status(CROUT_BAD_ARGUMENT, crout_factors_inv(ctx, kept, output_like(a, BY_COLS), NULL));
            crout_factors_free(kept);

            for (int i = 0; i < a.rows; i++)
                *at(a, i, 1, 0) = *at(a, i, 0, 0);
            expect_status(CROUT_RANK_DEFICIENT, crout_factor_qr(ctx, input_of(a, ANY_LAYOUT), &kept, NULL));
            if (expect_status(CROUT_RANK_DEFICIENT, crout_factors_solve(ctx, turns[t], kept, in_b, x, NULL)))
                EXPECT(wide_is_all_nan(fetched(x)));
            crout_factors_free(kept);
        }
}

TEST(bad_arguments, ON_CPU)
{
    if (!begin_case(3, "qr"))
        return;
    view a = input_of(uniform_matrix(CROUT_F64, 3, 2, 1), BY_COLS), packed = output_of(CROUT_F64, 3, 2, 1, BY_COLS);
    view two = output_of(CROUT_F64, 2, 1, 1, BY_COLS), three = output_of(CROUT_F64, 3, 1, 1, BY_COLS);
    crout_factors *kept = NULL;
    EXPECT(crout_qr(ctx, a, packed, three, NULL) == CROUT_BAD_ARGUMENT && strstr(crout_last_error(), "column of 2"));
    EXPECT(crout_qr_form(ctx, a, two, output_of(CROUT_F64, 3, 4, 1, BY_COLS)) == CROUT_BAD_ARGUMENT);
    EXPECT(crout_qr_apply(ctx, CROUT_RIGHT, a, two, three, three) == CROUT_BAD_ARGUMENT);
    EXPECT(crout_qr_explicit(ctx, a, three, output_of(CROUT_F64, 2, 2, 1, BY_COLS), NULL) == CROUT_BAD_ARGUMENT);
    EXPECT(crout_factor_qr(ctx, transposed(a), &kept, NULL) == CROUT_BAD_ARGUMENT && !kept);
    EXPECT(crout_lstsq(ctx, NAN, a, three, two, NULL) == CROUT_BAD_ARGUMENT && strstr(crout_last_error(), "rcond"));
    EXPECT(crout_lstsq(ctx, 0, a, two, three, NULL) == CROUT_BAD_ARGUMENT &&
           strstr(crout_last_error(), "B has 2 rows"));
    EXPECT(crout_pinv(ctx, 0, a, packed, NULL) == CROUT_BAD_ARGUMENT);
}
