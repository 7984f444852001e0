/* Products: the entrywise bound at every shape and on input that is hard for a split into narrower types. */
#include "support/harness.h"

static void try_product(wide_number alpha, wide a, wide b, wide_number beta, test_layout layout)
{
    int64_t count = larger(a.count, b.count);
    wide c =
        beta == 0 ? wide_filled(a.type, a.rows, b.cols, count, NAN) : uniform_matrix(a.type, a.rows, b.cols, count);
    view in_a = input_of(a, layout), in_b = input_of(b, layout), out = in_out_of(c, layout);
    if (expect_ok(crout_mul_scaled(ctx, scalar_of(alpha), in_a, in_b, scalar_of(beta), out)))
        expect_product(alpha, a, b, beta, c, fetched(out));
}

static wide_number draw_factor(int type, bool may_be_zero)
{
    switch (draw_between(!may_be_zero, 3)) {
    case 0: return 0;
    case 1: return 1;
    case 2: return -1;
    default: return draw_number(type);
    }
}

static void try_shape(int type, int64_t rows, int64_t cols, int64_t depth, int64_t count, test_layout layout)
{
    wide a = uniform_matrix(type, rows, depth, count), b = uniform_matrix(type, depth, cols, count);
    wide_number alpha = draw_factor(type, false), beta = draw_factor(type, true);
    describe_case(" alpha %g, beta %g,", creal(alpha), creal(beta));
    try_product(alpha, a, b, beta, layout);
}

TEST(random_shapes, EVERYWHERE)
{
    for (int round = 0; round < 300; round++)
        if (begin_case(1, "mul")) {
            int64_t most = smaller(case_size_limit(), 300);
            int64_t rows = draw_size(most), cols = draw_size(most), depth = draw_size(most);
            try_shape(draw_type(), rows, cols, depth, round % 5 ? 1 : 3, ANY_LAYOUT);
        }
}

TEST(shapes_of_real_work, EVERYWHERE)
{
    /* Rows, columns and depth. */
    const int shapes[][3] = {{130, 1, 130},  {1, 130, 130},  {1, 1, 3000},    {700, 1, 700},
                             {1, 700, 700},  {5000, 8, 8},   {8, 5000, 8},    {3000, 32, 32},
                             {8, 8, 20000},  {64, 64, 4099}, {500, 500, 1},   {500, 500, 32},
                             {513, 520, 64}, {500, 4, 500},  {384, 640, 256}, {1, 1, 100000}};
    FOR_EACH (s, shapes)
        FOR_EACH_TYPE (type) {
            const int *shape = shapes[s];
            double work = (double)shape[0] * shape[1] * shape[2];
            if (begin_case((int64_t)(4 * cbrt(work)), "mul"))
                try_shape(type, shape[0], shape[1], shape[2], 1, ANY_DENSE);
        }
}

/* A little over one and two waves of an H100's large tiles, for complex and for real types. */
TEST(a_last_wave_that_is_nearly_empty, ON_CUDA | NOT_WHEN_SMALL)
{
    const int shapes[][3] = {{768, 768, 768}, {761, 730, 515}, {1100, 1000, 900}, {1536, 1470, 600}};
    FOR_EACH (s, shapes)
        FOR_EACH_TYPE (type)
            if (begin_case(shapes[s][0], "mul"))
                try_shape(type, shapes[s][0], shapes[s][1], shapes[s][2], 1, ANY_DENSE);
}

/* A few terms, or a C of a few entries, alone and in batches. The last number is the case's size. */
TEST(shallow_products_and_dot_products, EVERYWHERE)
{
    const int shapes[][5] = {{3, 700, 3, 1, 20},   {131, 2, 8, 3, 20},    {70, 67, 1, 2, 20},    {1, 40, 5, 9, 20},
                             {1, 1, 300, 70, 20},  {1, 1, 70001, 1, 40},  {40, 1, 40, 90, 40},   {1, 15, 3000, 2, 40},
                             {4, 3, 201, 100, 40}, {5, 9, 2500, 70, 300}, {1, 1, 700001, 1, 300}};
    FOR_EACH (s, shapes)
        FOR_EACH_TYPE (type) {
            const int *shape = shapes[s];
            if (!begin_case(shape[4], "mul"))
                continue;
            wide a = uniform_matrix(type, shape[0], shape[2], shape[3]),
                 b = uniform_matrix(type, shape[2], shape[1], shape[3]);
            wide old = uniform_matrix(type, shape[0], shape[1], shape[3]);
            wide_number alpha = draw_number(type), beta = draw_bits() % 2 ? draw_number(type) : 0;
            view c = in_out_of(beta == 0 ? wide_scaled(old, NAN) : old, ANY_LAYOUT);
            if (expect_ok(crout_mul_scaled(ctx, scalar_of(alpha), input_of(a, ANY_LAYOUT), input_of(b, ANY_LAYOUT),
                                           scalar_of(beta), c)))
                expect_product(alpha, a, b, beta, old, fetched(c));
        }
}

TEST(nothing_to_multiply, EVERYWHERE)
{
    FOR_EACH_TYPE (type) {
        if (begin_case(9, "no depth"))
            try_product(1, wide_zeros(type, 9, 0, 1), wide_zeros(type, 0, 7, 1), 0, ANY_DENSE);
        if (begin_case(9, "no depth, with beta"))
            try_product(1, wide_zeros(type, 9, 0, 1), wide_zeros(type, 0, 7, 1), 0.5, ANY_DENSE);
        if (begin_case(9, "alpha 0"))
            try_product(0, uniform_matrix(type, 9, 9, 1), wide_identity(type, 9), 0.5, ANY_LAYOUT);
    }
}

typedef enum hard_input {
    GRADED_OUTSIDE,
    GRADED_INSIDE,
    WILD_ENTRIES,
    SPARSE,
    TRIANGLES,
    DECAYING,
    ALL_POSITIVE,
    SUBNORMAL,
    NEAR_OVERFLOW,
    HARD_INPUTS
} hard_input;

static const char *const hard_names[] = {"graded outside", "graded inside", "wild entries", "sparse",       "triangles",
                                         "decaying",       "all positive",  "subnormal",    "near overflow"};

static wide_number hardened(hard_input kind, int type, wide_number z, int64_t from_diagonal, bool first)
{
    switch (kind) {
    case WILD_ENTRIES: return z * ldexp(1, (int)draw_between(-40, 40));
    case SPARSE: return draw_bits() % 32 ? 0 : z * ldexp(1, (int)draw_between(-25, 0));
    case TRIANGLES: return from_diagonal > 0 ? 0 : z;
    case DECAYING: return z * exp(-0.3 * (double)smaller(distance(from_diagonal), 130));
    case ALL_POSITIVE: return complex_of(fabs(creal(z)), fabs(cimag(z)));
    case SUBNORMAL: return z * (first ? smallest_normal_of(type) / 64 : 0x1p60);
    case NEAR_OVERFLOW: return z * (first ? 2 / smallest_normal_of(type) : 0x1p-12);
    default: return z;
    }
}

/* A; B is the transpose of the second one. */
static wide hard_operand(hard_input kind, int type, int64_t n, bool first)
{
    wide a = uniform_matrix(type, n, n, 1);
    FOR_EACH_ENTRY (a, i, j, m)
        *at(a, i, j, m) = rounded_to(type, hardened(kind, type, *at(a, i, j, m), j - i, first));
    a = kind == GRADED_OUTSIDE ? with_graded_rows(a, 45) : kind == GRADED_INSIDE ? with_graded_cols(a, 45) : a;
    return first ? a : wide_flipped(a, CROUT_TRANSPOSE);
}

/* The largest is there for the single types' split kernel. */
static const int hard_sizes[] = {19, 130, 640};

static bool begin_hard_case(int n, int type, const char *name)
{
    return (n < 640 || is_single(type)) && begin_case(n, "%s", name);
}

TEST(hard_inputs, EVERYWHERE)
{
    for (hard_input kind = 0; kind < HARD_INPUTS; kind++)
        FOR_EACH (s, hard_sizes)
            FOR_EACH_TYPE (type)
                if ((s < 2 || type == CROUT_F32 || kind % 3 == 1) &&
                    begin_hard_case(hard_sizes[s], type, hard_names[kind])) {
                    wide a = hard_operand(kind, type, hard_sizes[s], true);
                    try_product(1, a, hard_operand(kind, type, hard_sizes[s], false), 0, ANY_DENSE);
                }
}

static wide product_of(wide a, wide b)
{
    trial t = {.kind = TRY_MUL, .a = a, .b = b};
    place_trial(&t, ANY_DENSE);
    expect_ok(run_trial(ctx, &t, NULL));
    return fetched(t.result);
}

TEST(exact_results, EVERYWHERE)
{
    FOR_EACH (s, hard_sizes)
        FOR_EACH_TYPE (type) {
            int n = hard_sizes[s];
            if (begin_hard_case(n, type, "small integers")) {
                wide a = integer_matrix(type, n, n, 1, 100), b = integer_matrix(type, n, n, 1, 100);
                expect_equal(product_of(a, b), wide_product(a, b), "the product");
            }
            if (begin_hard_case(n, type, "strict, by the identity")) {
                crout_set(ctx, CROUT_SETTING_STRICT, 1);
                wide a = hard_operand(WILD_ENTRIES, type, n, true);
                expect_equal(product_of(a, wide_identity(type, n)), a, "the product");
            }
            if (n < 640 && begin_case(n, "subnormal results")) {
                wide a = wide_scaled(integer_matrix(type, n, n, 1, 3), smallest_normal_of(type) / 65536);
                wide b = integer_matrix(type, n, n, 1, 3);
                expect_equal(product_of(a, b), wide_product(a, b), "the product");
            }
        }
}

TEST(infinities_and_nans_stay_in_their_lines, EVERYWHERE)
{
    FOR_EACH (s, hard_sizes)
        FOR_EACH_TYPE (type) {
            int n = hard_sizes[s];
            if (!begin_hard_case(n, type, "mul"))
                continue;
            wide a = integer_matrix(type, n, n, 1, 3), b = integer_matrix(type, n, n, 1, 3);
            *at(a, 1, n - 1, 0) = INFINITY;
            *at(a, n - 1, 2, 0) = NAN;
            *at(b, 3, n / 2, 0) = -INFINITY;
            wide got = product_of(a, b), wanted = wide_product(a, b);
            /* Which parts of a complex infinity are NaN depends on the order of the operations. */
            for (int64_t e = 0; is_complex(type) && e < entry_count(got); e++)
                if (!is_finite_number(got.entries[e]) && !is_finite_number(wanted.entries[e]))
                    got.entries[e] = wanted.entries[e];
            expect_equal(got, wanted, "the product");
        }
}

/* The entrywise bound alone would let TF32 through when the depth is large. */
TEST(single_precision_errs_no_more_than_plain_sums, ON_CPU | ON_CUDA | ON_CUDA_PORTABLE)
{
    enum { SIDE = 512, DEPTH = 2048, ROWS_SAMPLED = 4 };
    for (int strict = 0; strict < 2; strict++) {
        if (!begin_case(SIDE, "strict %d", strict))
            continue;
        crout_set(ctx, CROUT_SETTING_STRICT, strict);
        wide a = uniform_matrix(CROUT_F32, SIDE, DEPTH, 1), b = uniform_matrix(CROUT_F32, DEPTH, SIDE, 1);
        wide got = product_of(a, b), top = wide_block(a, 0, 0, ROWS_SAMPLED, DEPTH), exact = wide_product(top, b);
        double ours = 0, plain = 0;
        FOR_EACH_ENTRY (exact, i, j, m) {
            float sum = 0;
            for (int64_t k = 0; k < DEPTH; k++)
                sum = fmaf((float)creal(*at(top, i, k, m)), (float)creal(*at(b, k, j, m)), sum);
            ours += modulus_of(*at(got, i, j, m) - *at(exact, i, j, m));
            plain += modulus_of(sum - *at(exact, i, j, m));
        }
        expect_within(ours / plain, 1.1, "the error over that of plain multiply-adds");
    }
}

TEST(into_one_triangle, ON_EACH_PLACE | ON_CUDA_PORTABLE)
{
    for (int round = 0; round < 80; round++) {
        unsigned flags = round % 2 ? CROUT_LOWER : CROUT_UPPER;
        if (!begin_case(1, "flags %u", flags))
            continue;
        int type = draw_type();
        int64_t n = draw_size(smaller(case_size_limit(), 400)), depth = round % 8 ? draw_size(300) : 0,
                count = round % 3 ? 1 : 3;
        wide_number alpha = round % 7 ? draw_number(type) : 0, beta = round % 5 ? draw_number(type) : 0;
        wide a = uniform_matrix(type, n, depth, count), b = uniform_matrix(type, depth, n, round % 6 ? count : 1);
        wide c = beta == 0 ? wide_filled(type, n, n, count, NAN) : uniform_matrix(type, n, n, count);
        view placed = in_out_of(c, ANY_LAYOUT);
        if (expect_ok(crout_mul_triangle(ctx, flags, scalar_of(alpha), input_of(a, ANY_LAYOUT), input_of(b, ANY_LAYOUT),
                                         scalar_of(beta), placed)))
            expect_triangle_product(flags, alpha, a, b, beta, c, fetched(placed));
    }
}

TEST(a_triangle_needs_a_square_and_a_side, ON_CPU)
{
    if (!begin_case(3, "refusals"))
        return;
    view a = input_of(uniform_matrix(CROUT_F64, 3, 3, 1), BY_ROWS), c = output_of(CROUT_F64, 3, 3, 1, BY_ROWS);
    crout_scalar one = crout_real(1), zero = crout_real(0);
    expect_refusal(crout_mul_triangle(ctx, 0, one, a, a, zero, c), "CROUT_LOWER");
    expect_refusal(crout_mul_triangle(ctx, CROUT_LOWER | CROUT_UNIT, one, a, a, zero, c), "flags");
    expect_refusal(crout_mul_triangle(ctx, CROUT_LOWER, one, a, col_range(a, 0, 2), zero, col_range(c, 0, 2)),
                   "square");
}
