/* Awkward input through the split product's kernels: what its guard lets pass, repairs, and leaves to be redone. */
#include "cuda/gemm/multiply_split.h"
#include "cuda/runtime/stream.h"
#include "products/direct.h"

#include <stdlib.h>

enum { ROWS = 150, COLS = 70, DEPTH = 700 };

typedef enum outcome { NONE_REDONE, SOME_REDONE } outcome;

/* Entry `depth` of a line of A (`side` 0) or of B, from a uniform one. */
typedef wide_number (*shaping)(wide_number z, int64_t line, int64_t depth, int side);

static wide_number unchanged(wide_number z, int64_t line, int64_t depth, int side)
{
    (void)line, (void)depth, (void)side;
    return z;
}

static wide_number graded_lines(wide_number z, int64_t line, int64_t depth, int side)
{
    (void)depth;
    return z * ldexp(1, (int)(line * (7 + side) % 101) - 50);
}

static wide_number subnormal_by_huge(wide_number z, int64_t line, int64_t depth, int side)
{
    (void)line, (void)depth;
    return z * (side ? 0x1p127 : 0x1p-135);
}

/* These entries grow beyond the start from which a line's scale is guessed. */
static wide_number growing_late(wide_number z, int64_t line, int64_t depth, int side)
{
    (void)side;
    return depth < 600 ? z * (double)(line % 2) : z * 64;
}

static wide_number disjoint_blocks(wide_number z, int64_t line, int64_t depth, int side)
{
    (void)side;
    return (line % 2 == 0) != (depth < 320) ? 0 : z * (depth % 50 ? 1 : 0x1p-30);
}

/* Entry (3, 5) of the product is made of A's tiny entries alone, which the planes don't hold. */
static wide_number one_lost_entry(wide_number z, int64_t line, int64_t depth, int side)
{
    if (side == 0)
        return line == 3 && depth % 2 ? z * 0x1p-45 : z;
    return line == 5 && depth % 2 == 0 ? 0 : z;
}

/* The same for every entry from column 21 on, which is in the middle of a band. */
static wide_number many_lost_entries(wide_number z, int64_t line, int64_t depth, int side)
{
    if (side == 0)
        return depth % 2 ? z * 0x1p-45 : z;
    return line > 20 && depth % 2 == 0 ? 0 : z;
}

static wide_number graded_against_each_other(wide_number z, int64_t line, int64_t depth, int side)
{
    (void)line;
    return z * ldexp(1, (side ? -1 : 1) * (int)(depth % 81 - 40));
}

static wide_number sparse_and_wild(wide_number z, int64_t line, int64_t depth, int side)
{
    (void)line, (void)depth, (void)side;
    return draw_bits() % 16 ? 0 : z * ldexp(1, (int)draw_between(-40, 0));
}

/* Each line starts or ends at a depth of its own, with a tiny entry that is far from there. */
static wide_number triangular(wide_number z, int64_t line, int64_t depth, int side)
{
    bool inside = side ? depth >= 300 + 5 * line : depth <= 100 + 3 * line;
    return !inside ? 0 : depth == (side ? DEPTH - 1 : 0) ? z * 0x1p-40 : 1 + z / 4;
}

/* Whole stretches of the depth are zero in one operand or the other. */
static wide_number banded(wide_number z, int64_t line, int64_t depth, int side)
{
    return llabs(depth - 200 - line * (side ? 4 : 3)) <= 20 ? 1 + z / 4 : 0;
}

/* Many sums are zero, or have one term, which is small but not tiny. */
static wide_number sparse(wide_number z, int64_t line, int64_t depth, int side)
{
    (void)line, (void)depth, (void)side;
    return draw_bits() % 32 ? 0 : (1 + z / 4) * ldexp(1, (int)draw_between(-17, 0));
}

static wide_number peaked(wide_number z, int64_t line, int64_t depth, int side)
{
    return depth == line * (3 + side) ? z : z * 0x1p-30;
}

static const struct {
    const char *name;
    shaping shape;
    outcome wanted;
} inputs[] = {{"dense", unchanged, NONE_REDONE},
              {"graded lines", graded_lines, NONE_REDONE},
              {"subnormal by nearly overflowing", subnormal_by_huge, NONE_REDONE},
              {"growing late", growing_late, NONE_REDONE},
              {"disjoint blocks", disjoint_blocks, NONE_REDONE},
              {"triangular", triangular, NONE_REDONE},
              {"banded", banded, NONE_REDONE},
              {"sparse", sparse, NONE_REDONE},
              {"peaked", peaked, SOME_REDONE},
              {"one lost entry", one_lost_entry, NONE_REDONE},
              {"many lost entries", many_lost_entries, SOME_REDONE},
              {"graded against each other", graded_against_each_other, SOME_REDONE},
              {"sparse and wild", sparse_and_wild, SOME_REDONE}};

static wide shaped_operand(int type, shaping shape, int side)
{
    wide lines = uniform_matrix(type, side ? COLS : ROWS, DEPTH, 1);
    FOR_EACH_ENTRY (lines, i, j, m)
        *at(lines, i, j, m) = rounded_to(type, shape(*at(lines, i, j, m), i, j, side));
    return side ? wide_flipped(lines, CROUT_TRANSPOSE) : lines;
}

/* Runs the stages, the last one only if the guard asks for it. */
static outcome run_stages(const product *p, bool multicast)
{
    const launch_target *target = cuda_target(case_queue());
    split_space space = split_space_in(gpu_case_memory(split_space_in(NULL, p).bytes), p);
    EXPECT(launch_split_planes(target, p, &space) == cudaSuccess);
    EXPECT(launch_split_product(target, p, &space, (schedule_plan){INT32_MAX, multicast}) == cudaSuccess);
    size_t words = (size_t)(space.undone.down * space.undone.across * space.undone.side / 32);
    uint32_t *undone = case_memory(words * sizeof *undone);
    gpu_read(undone, space.undone.words, words * sizeof *undone);
    for (size_t word = 0; word < words; word++)
        if (undone[word]) {
            EXPECT(launch_partial_product(target, p, space.undone) == cudaSuccess);
            return SOME_REDONE;
        }
    return NONE_REDONE;
}

#define FOR_EACH_SINGLE_TYPE(type)                                                                                     \
    FOR_EACH_TYPE (type)                                                                                               \
        if (is_single(type) && gpu_has(SPLIT_PRODUCT_NEEDS))

TEST(bound_holds_and_only_what_must_be_is_redone, ON_CUDA)
{
    FOR_EACH (i, inputs)
        FOR_EACH_SINGLE_TYPE(type)
        {
            if (!begin_case(60, "%s", inputs[i].name))
                continue;
            wide a = shaped_operand(type, inputs[i].shape, 0), b = shaped_operand(type, inputs[i].shape, 1);
            /* A C of ordinary size would hide the errors of tiny entries. */
            bool reads_c = inputs[i].shape == graded_against_each_other || inputs[i].shape == unchanged;
            product_trial t = place_product(-1, a, b, reads_c ? 0.5 : 0, ANY_LAYOUT, ODD_COLS);
            EXPECT(run_stages(&t.placed, i % 2) == inputs[i].wanted);
            expect_product_result(&t);
        }
}

TEST(each_column_is_updated_once, ON_CUDA)
{
    FOR_EACH_SINGLE_TYPE(type)
    {
        if (!begin_case(60, "partly redone, with beta"))
            continue;
        wide a = shaped_operand(type, many_lost_entries, 0), b = shaped_operand(type, many_lost_entries, 1);
        product_trial t = place_product(1, a, b, -2, ANY_DENSE, PADDED_COLS);
        EXPECT(run_stages(&t.placed, false) == SOME_REDONE);
        expect_product_result(&t);
    }
}

TEST(integers_are_exact_and_infinities_land_where_they_should, ON_CUDA)
{
    for (int spoilt = 0; spoilt < 2 && gpu_has(SPLIT_PRODUCT_NEEDS); spoilt++) {
        if (!begin_case(60, "with Inf and NaN %d", spoilt))
            continue;
        wide a = integer_matrix(CROUT_F32, ROWS, DEPTH, 1, 8000), b = integer_matrix(CROUT_F32, DEPTH, COLS, 1, 2);
        for (int64_t depth = 0; depth < DEPTH; depth++)
            *at(b, depth, 9, 0) = 0;
        if (spoilt) {
            *at(a, 140, DEPTH - 1, 0) = INFINITY;
            *at(b, 0, 33, 0) = NAN;
        }
        product_trial t = place_product(1, a, b, 0, ANY_DENSE, BY_COLS);
        EXPECT(run_stages(&t.placed, true) == (spoilt ? SOME_REDONE : NONE_REDONE));
        expect_equal(fetched(t.placed.c), wide_product(a, b), "the product");
    }
}
