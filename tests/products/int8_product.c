/* Input of every kind through the int8 product: what its guard decides, and that each choice keeps the promises. */
#include "cuda/gemm/int8/multiply.h"
#include "cuda/gemm/plan.h"
#include "cuda/runtime/stream.h"
#include "products/direct.h"

#include <float.h>

/* Two of the guard's tiles, one above the other, of which the second starts at row 256. */
enum { ROWS = 270, COLS = 37, DEPTH = 250, SECOND_TILE = 256 };

typedef enum outcome { FEWER_MODULI, USUAL_MODULI, MORE_MODULI, ANY_MODULI, ONE_TILE_REJECTED, ALL_REJECTED } outcome;

/* Entry `depth` of a line of A (`side` 0) or of B, from a uniform one. */
typedef wide_number (*shaping)(wide_number z, int64_t line, int64_t depth, int side, int type);
#define SHAPING(name)                                                                                                  \
    static wide_number name(wide_number z, __attribute__((unused)) int64_t line,                                       \
                            __attribute__((unused)) int64_t depth, __attribute__((unused)) int side,                   \
                            __attribute__((unused)) int type)

static int max_exponent(int type)
{
    return is_single(type) ? FLT_MAX_EXP : DBL_MAX_EXP;
}

SHAPING(dense)
{
    return z;
}

/* Every product has the same sign, so that the sums come as near to the moduli's product as they can. */
SHAPING(constant)
{
    return (line % 2 ? -1 : 1) * ((double)line + 300.0 / 7 + 0x1p-20 * z);
}

SHAPING(graded_lines)
{
    return z * ldexp(1, (int)(line * (7 + side) % 101) - 50);
}

SHAPING(subnormal_by_huge)
{
    return z * ldexp(1, side ? max_exponent(type) - 1 : -max_exponent(type) - 6);
}

SHAPING(underflowing)
{
    return z * ldexp(1, -max_exponent(type) / 2 - 5);
}

SHAPING(a_few_zeros)
{
    return (depth + line) % 100 == side ? 0 : z;
}

SHAPING(zero_lines)
{
    return line % 3 == 0 || (side == 0 && line >= SECOND_TILE) ? 0 : z;
}

SHAPING(sparse)
{
    return draw_bits() % 16 ? 0 : z + (creal(z) < 0 ? -1 : 1);
}

SHAPING(mildly_graded_inside)
{
    return z * ldexp(1, (side ? -1 : 1) * (int)(depth % 9));
}

SHAPING(graded_against_each_other)
{
    return z * ldexp(1, (side ? -1 : 1) * (int)(depth % 111 - 55));
}

/* A's largest entries meet zeros, so the sums are made of what rounding would lose. */
SHAPING(large_unused_column)
{
    return depth > 0 ? z : side ? 0 : 1e30;
}

SHAPING(one_wild_line)
{
    return side == 0 && line == SECOND_TILE + 3 && depth % 2 ? z * 0x1p-115 : z;
}

SHAPING(near_overflow)
{
    return z * ldexp(1, side ? -5 : max_exponent(type) - 1);
}

SHAPING(small_integers)
{
    return complex_of(round(creal(z) * 100), round(cimag(z) * 100));
}

static wide shaped_operand(int type, shaping shape, int side)
{
    wide lines = uniform_matrix(type, side ? COLS : ROWS, DEPTH, 1);
    FOR_EACH_ENTRY (lines, i, j, m)
        *at(lines, i, j, m) = rounded_to(type, shape(*at(lines, i, j, m), i, j, side, type));
    return side ? wide_flipped(lines, CROUT_TRANSPOSE) : lines;
}

static int8_decision decision_on(product p)
{
    int8_decision decision = {.moduli = -1};
    queue *q = case_queue();
    const int8_decision *on_device = multiply_int8_at_any_cost(q, p);
    if (EXPECT(on_device != NULL) && expect_ok(q->status))
        gpu_read(&decision, on_device, sizeof decision);
    return decision;
}

static void expect_outcome(int8_decision d, int type, outcome wanted)
{
    int usual = int8_usual_moduli(type);
    outcome got = d.moduli == 0          ? ALL_REJECTED
                  : d.rejected_tiles > 0 ? ONE_TILE_REJECTED
                  : wanted == ANY_MODULI ? ANY_MODULI
                  : d.moduli < usual     ? FEWER_MODULI
                  : d.moduli == usual    ? USUAL_MODULI
                                         : MORE_MODULI;
    expect(got == wanted, "the guard chose %d moduli and rejected %d tiles", d.moduli, d.rejected_tiles);
}

/* A sample of the cases would miss some kinds of input, so each case has them all. */
TEST(the_bound_holds_whatever_the_guard_decides, ON_CUDA)
{
    static const struct {
        const char *name;
        shaping shape;
        outcome wanted;
    } inputs[] = {{"dense", dense, USUAL_MODULI},
                  {"constant", constant, USUAL_MODULI},
                  {"graded lines", graded_lines, USUAL_MODULI},
                  {"subnormal by huge", subnormal_by_huge, ANY_MODULI},
                  {"underflowing", underflowing, USUAL_MODULI},
                  {"a few zeros", a_few_zeros, USUAL_MODULI},
                  {"zero lines", zero_lines, USUAL_MODULI},
                  {"sparse", sparse, ANY_MODULI},
                  {"mildly graded inside", mildly_graded_inside, MORE_MODULI},
                  {"graded against each other", graded_against_each_other, ALL_REJECTED},
                  {"a large unused column", large_unused_column, ALL_REJECTED},
                  {"near overflow", near_overflow, ALL_REJECTED},
                  {"small integers", small_integers, FEWER_MODULI}};
    FOR_EACH_TYPE (type) {
        if (!gpu_has(INT8_PRODUCT_NEEDS) || !begin_case(60, "%s", crout_type_name(type)))
            continue;
        FOR_EACH (i, inputs) {
            /* The emulator is slow, so there each input goes to two types. */
            if (suite.size == CLASS_SMALL && (i + type + suite.seed) % 2)
                continue;
            wide a = shaped_operand(type, inputs[i].shape, 0), b = shaped_operand(type, inputs[i].shape, 1);
            /* A C of ordinary size would hide the errors of tiny entries. */
            product_trial t = place_product(-1, a, b, inputs[i].shape == dense ? 0.5 : 0, ANY_LAYOUT, ANY_DENSE);
            describe_case("%s", inputs[i].name);
            expect_outcome(decision_on(t.placed), type, inputs[i].wanted);
            expect_product_result(&t);
        }
    }
}

TEST(one_bad_line_costs_only_its_tile, ON_CUDA)
{
    FOR_EACH_TYPE (type) {
        if (!gpu_has(INT8_PRODUCT_NEEDS) || !begin_case(60, "a wild line"))
            continue;
        wide a = shaped_operand(type, one_wild_line, 0), b = shaped_operand(type, small_integers, 1);
        FOR_EACH_ENTRY (b, i, j, m)
            *at(b, i, j, m) *= (double)(i % 2);
        product_trial t = place_product(2, a, b, 0, ANY_LAYOUT, ANY_DENSE);
        expect_outcome(decision_on(t.placed), type, ONE_TILE_REJECTED);
        expect_product_result(&t);
    }
}

static void expect_exact(wide a, wide b, wide wanted, outcome how)
{
    product_trial t = place_product(1, a, b, 0, ANY_DENSE, ANY_DENSE);
    expect_outcome(decision_on(t.placed), a.type, how);
    expect_equal(fetched(t.placed.c), wanted, "the product");
}

/* The bound would accept a rounded result here. */
TEST(a_permutation_moves_every_bit, ON_CUDA)
{
    enum { ORDER = 150 };
    for (int on_the_left = 0; on_the_left < 2; on_the_left++)
        FOR_EACH_TYPE (type) {
            if (!gpu_has(INT8_PRODUCT_NEEDS) || !begin_case(60, "on the left %d", on_the_left))
                continue;
            wide x = uniform_matrix(type, 40, ORDER, 1), moved = wide_copy(x),
                 order = wide_zeros(type, ORDER, ORDER, 1);
            FOR_EACH_ENTRY (x, i, j, m) {
                *at(x, i, j, m) = rounded_to(type, *at(x, i, j, m) / 3 * ldexp(1, -(int)(j % 7)));
                *at(moved, i, j * 7 % ORDER, m) = *at(x, i, j, m);
                *at(order, j, j * 7 % ORDER, 0) = 1;
            }
            if (on_the_left)
                expect_exact(wide_flipped(order, CROUT_TRANSPOSE), wide_flipped(x, CROUT_TRANSPOSE),
                             wide_flipped(moved, CROUT_TRANSPOSE), ANY_MODULI);
            else
                expect_exact(x, order, moved, ANY_MODULI);
        }
}

TEST(integers_are_exact_while_their_sums_fit, ON_CUDA)
{
    FOR_EACH_TYPE (type) {
        if (!gpu_has(INT8_PRODUCT_NEEDS) || !begin_case(60, "integers"))
            continue;
        int largest = is_single(type) ? 150 : 1 << 21;
        wide a = integer_matrix(type, 40, DEPTH, 1, largest), b = integer_matrix(type, DEPTH, COLS, 1, largest);
        expect_exact(a, b, wide_product(a, b), FEWER_MODULI);

        /* Lines as long as the type can hold, of which two entries are summed. */
        double unit = is_single(type) ? 0x1p15 : 0x1p30;
        FOR_EACH_ENTRY (a, i, j, m)
            *at(a, i, j, m) = *at(a, i, j, m) * unit + 1;
        FOR_EACH_ENTRY (b, i, j, m)
            *at(b, i, j, m) = i == j || i == 2 * j + 100;
        expect_exact(a, b, wide_product(a, b), ANY_MODULI);
    }
}

TEST(nan_and_infinities_land_where_plain_arithmetic_puts_them, ON_CUDA)
{
    for (int in_b = 0; in_b < 2; in_b++)
        for (int type = CROUT_F32; type <= CROUT_F64; type++) {
            if (!gpu_has(INT8_PRODUCT_NEEDS) || !begin_case(60, "in B %d", in_b))
                continue;
            wide a = integer_matrix(type, ROWS, DEPTH, 1, 100), b = integer_matrix(type, DEPTH, COLS, 1, 2);
            *at(a, SECOND_TILE + 1, DEPTH - 1, 0) = INFINITY;
            *(in_b ? at(b, 0, 33, 0) : at(a, SECOND_TILE + 2, 0, 0)) = NAN;
            expect_exact(a, b, wide_product(a, b), in_b ? ALL_REJECTED : ONE_TILE_REJECTED);
        }
}

static double relative_error(const product_trial *t)
{
    wide got = fetched(t->placed.c), error = wide_residual(t->alpha, t->a, t->b, t->beta, t->c, got);
    double errors = 0, sizes = 0;
    FOR_EACH_ENTRY (got, i, j, m) {
        errors += pow(modulus_of(*at(error, i, j, m)), 2);
        sizes += pow(modulus_of(*at(got, i, j, m)), 2);
    }
    return sqrt(errors / sizes);
}

TEST(dense_data_errs_no_more_than_plain_sums, ON_CUDA)
{
    const int depths[] = {200, 520, 2048, 8192};
    FOR_EACH (d, depths)
        FOR_EACH_TYPE (type) {
            if (!gpu_has(INT8_PRODUCT_NEEDS) || !begin_case(depths[d] / 10, "depth %d", depths[d]))
                continue;
            /* Thirds have all of their bits, which the generator's own numbers don't. */
            wide a = wide_as_type(wide_scaled(uniform_matrix(type, 60, depths[d], 1), 4.0 / 3), type);
            wide b = wide_as_type(wide_scaled(uniform_matrix(type, depths[d], 60, 1), 4.0 / 3), type);
            product_trial own = place_product(1, a, b, 0, BY_COLS, BY_COLS),
                          plain = place_product(1, a, b, 0, BY_COLS, BY_COLS);
            expect_outcome(decision_on(own.placed), type, USUAL_MODULI);
            if (expect_plan_works(case_queue(), &plain, (product_plan){METHOD_PLAIN, TILE_SMALL, 1}))
                expect_within(relative_error(&own), relative_error(&plain), "the error");
        }
}

TEST(any_shape_layout_and_batch, ON_CUDA)
{
    for (int round = 0; round < 48 && gpu_has(INT8_PRODUCT_NEEDS); round++)
        if (begin_case(round < 8 ? 60 : 300, "int8")) {
            int64_t most = round < 8 ? 140 : 600;
            product_trial t = random_product(CROUT_F32 + round % 4, draw_between(1, most), draw_between(1, most),
                                             draw_between(1, most), round % 3 ? 1 : 3);
            queue *q = case_queue();
            q->streams_busy = round % 5 == 4;
            EXPECT(decision_on(t.placed).moduli > 0);
            q->streams_busy = false;
            expect_product_result(&t);
        }
}

/* Every byte of these planes is as large as can be, at a depth where one more step would overflow the sums. */
TEST(no_depth_overflows_the_sums, ON_CUDA | NOT_WHEN_SMALL)
{
    const int depths[] = {INT8_MAX_DEPTH, 2 * INT8_MAX_DEPTH + 77};
    FOR_EACH (d, depths)
        if (gpu_has(INT8_PRODUCT_NEEDS) && begin_case(300, "depth %d", depths[d])) {
            wide a = wide_filled(CROUT_F64, 3, depths[d], 1, -1), b = wide_filled(CROUT_F64, depths[d], 2, 1, -1);
            *at(a, 0, 0, 0) = *at(b, 0, 0, 0) = -0x1p14;
            expect_exact(a, b, wide_product(a, b), FEWER_MODULI);
            product_trial t = random_product(CROUT_C128, 3, 2, depths[d], 1);
            expect_outcome(decision_on(t.placed), CROUT_C128, USUAL_MODULI);
            expect_product_result(&t);
        }
}

TEST(a_member_keeps_its_bits_whatever_the_others_hold, ON_CUDA)
{
    if (!gpu_has(INT8_PRODUCT_NEEDS) || !begin_case(60, "a batch"))
        return;
    wide a = uniform_matrix(CROUT_F64, 20, DEPTH, 3), b = uniform_matrix(CROUT_F64, DEPTH, 20, 1),
         spoilt = wide_copy(a);
    *at(spoilt, 0, 0, 0) = NAN;
    *at(spoilt, 0, 0, 2) = 0x1p20;
    product_trial first = place_product(1, a, b, 0, BY_ROWS, BY_COLS),
                  second = place_product(1, spoilt, b, 0, BY_ROWS, BY_COLS);
    EXPECT(decision_on(first.placed).moduli > 0 && decision_on(second.placed).moduli == 0);
    expect_same_bits(wide_member(fetched(second.placed.c), 1), wide_member(fetched(first.placed.c), 1), "member 1");
}

TEST(short_memory_means_pieces_with_the_same_bits, ON_CUDA)
{
    const int shapes[][3] = {{520, 20, 60}, {20, 520, 60}, {600, 700, 300}}; /* and the case's size */
    FOR_EACH (s, shapes) {
        if (!gpu_has(INT8_PRODUCT_NEEDS) || !begin_case(shapes[s][2], "pieces"))
            continue;
        wide a = uniform_matrix(CROUT_F64, shapes[s][0], 128, 1), b = uniform_matrix(CROUT_F64, 128, shapes[s][1], 1);
        product_trial whole = place_product(1, a, b, 0, ANY_DENSE, ANY_DENSE),
                      cut = place_product(1, a, b, 0, ANY_DENSE, ANY_DENSE);
        expect_outcome(decision_on(whole.placed), CROUT_F64, USUAL_MODULI);
        size_t limit = s < 2 ? 3 << 20 : 5 << 20;
        crout_set(use_new_context(), CROUT_SETTING_GPU_MEMORY, (int64_t)limit);
        expect_outcome(decision_on(cut.placed), CROUT_F64, USUAL_MODULI);
        EXPECT(case_queue()->scratch.peak <= limit);
        if (expect_product_result(&whole))
            expect_same_bits(fetched(cut.placed.c), fetched(whole.placed.c), "the product in pieces");
    }
}

TEST(a_triangle_leaves_the_rest_of_c_alone, ON_CUDA)
{
    for (int round = 0; round < 8 && gpu_has(INT8_PRODUCT_NEEDS); round++) {
        int type = CROUT_F32 + round / 2, sign = round % 2 ? 1 : -1, order = round < 4 ? 270 : 600;
        if (!begin_case(order / 4, "sign %d", sign))
            continue;
        wide a = uniform_matrix(type, order, 100, 1), b = uniform_matrix(type, 100, order, 1);
        *at(a, order - 1, 0, 0) = 1e30; /* so that the last tiles are plain arithmetic's */
        product_trial t = place_product(-1, a, b, 1, ANY_DENSE, ANY_DENSE);
        t.placed.triangle.sign = sign;
        expect_outcome(decision_on(t.placed), type, ONE_TILE_REJECTED);
        expect_triangle_product(sign > 0 ? CROUT_LOWER : CROUT_UPPER, -1, a, b, 1, t.c, fetched(t.placed.c));
    }
}

/* Through the public call, at a size where every profile's plan takes this product. */
TEST(large_products_reach_it_unless_strict, ON_CUDA | NOT_WHEN_SMALL)
{
    enum { ORDER = 4100 };
    if (!gpu_has(INT8_PRODUCT_NEEDS) || !begin_case(600, "n = %d", ORDER))
        return;
    wide a = uniform_matrix(CROUT_F64, ORDER, ORDER, 1), order = wide_zeros(CROUT_F64, ORDER, ORDER, 1),
         moved = wide_copy(a);
    FOR_EACH_ENTRY (a, i, j, m) {
        *at(moved, i, j * 7 % ORDER, m) = *at(a, i, j, m) = creal(*at(a, i, j, m)) / 3;
        *at(order, j, j * 7 % ORDER, 0) = 1;
    }
    view left = input_of(a, BY_ROWS), right = input_of(order, BY_ROWS), c = output_like(a, BY_ROWS);
    for (int strict = 0; strict < 2; strict++) {
        crout_set(ctx, CROUT_SETTING_STRICT, strict);
        expect_ok(crout_mul(ctx, left, right, c));
        EXPECT((crout_last_methods(ctx) == CROUT_METHOD_INT8_CORES) == !strict);
        expect_equal(fetched(c), moved, "the product");
    }
}
