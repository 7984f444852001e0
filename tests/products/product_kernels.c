/* Every kernel and tile, whatever the planner would choose: edges, layouts, split-K, busy streams and short memory. */
#include "cuda/gemm/multiply_split.h"
#include "cuda/primitives.h"
#include "cuda/runtime/stream.h"
#include "products/direct.h"

/* Draws a size near a multiple of the tile's side, and often one that allows 16-byte copies. */
static int64_t draw_side(int side)
{
    int64_t size = side * draw_between(1, 2) + draw_between(1 - side, 5);
    return draw_bits() % 2 ? round_up(size, 4) : size;
}

static void try_tiles(product_method method, tile_shape (*shape_of)(int, tile_size), tile_size first, tile_size last)
{
    for (int round = 0; round < 6; round++)
        for (tile_size size = first; size <= last; size++)
            FOR_EACH_TYPE (type) {
                if (!begin_case(40, "tile %d", size))
                    continue;
                tile_shape tile = shape_of(type, size);
                int64_t rows = draw_side(tile.rows), cols = draw_side(tile.cols),
                        depth = draw_side(round % 2 ? 64 : 16);
                product_trial t = random_product(type, rows, cols, depth, round == 2 ? 3 : 1);
                queue *q = case_queue();
                q->streams_busy = round == 4;
                expect_plan_works(q, &t, (product_plan){method, size, round == 5 ? 3 : 1});
                q->streams_busy = false;
            }
}

TEST(plain_tiles, ON_CUDA)
{
    try_tiles(METHOD_PLAIN, plain_tile_shape, TILE_THIN, TILE_HUGE);
}

TEST(mma_tiles, ON_CUDA)
{
    if (gpu_has(MMA_PRODUCT_NEEDS))
        try_tiles(METHOD_MMA, mma_tile_shape, TILE_THIN, TILE_MEDIUM);
}

TEST(pipelined_mma_tiles, ON_CUDA)
{
    if (gpu_has(MMA_PIPELINE_NEEDS))
        try_tiles(METHOD_MMA, mma_tile_shape, TILE_LARGE, TILE_HUGE);
}

static void try_tma(int64_t rows, int64_t cols, int64_t depth, double scale, bool streams_busy)
{
    wide a = uniform_matrix(CROUT_F64, rows, depth, 1), b = uniform_matrix(CROUT_F64, depth, cols, 1);
    product_trial t = place_product(scale, a, b, (double)(draw_bits() % 2), PADDED_COLS, PADDED_COLS);
    queue *q = case_queue();
    q->streams_busy = streams_busy;
    expect_plan_works(q, &t, (product_plan){METHOD_TMA, TILE_HUGE, 1});
    q->streams_busy = false;
}

TEST(tma_tiles, ON_CUDA)
{
    for (int round = 0; round < 24 && gpu_has(TMA_PRODUCT_NEEDS); round++)
        if (begin_case(60, "TMA"))
            try_tma(round_up(draw_side(TMA_TILE_SIDE), 2), draw_side(TMA_TILE_SIDE), draw_side(round % 2 ? 64 : 16),
                    -0.75, false);
    /* Alone, the first two leave a corner to another kernel, and the second uses multicast. */
    const int shapes[][2] = {{2102, 2101}, {4226, 517}, {4226, 1700}};
    for (int round = 0; round < 6 && gpu_has(TMA_PRODUCT_NEEDS); round++)
        if (begin_case(700, "in turn"))
            try_tma(shapes[round / 2][0], shapes[round / 2][1], 101, 1, round % 2);
}

/* TMA adds to C in the L2 cache, not in a multiprocessor. */
TEST(tma_sums_keep_subnormals, ON_CUDA)
{
    if (!gpu_has(TMA_PRODUCT_NEEDS) || !begin_case(20, "TMA"))
        return;
    wide tiny = wide_filled(CROUT_F64, 20, 20, 1, 0x1p-1070), one = wide_filled(CROUT_F64, 20, 20, 1, 1);
    view c = in_out_of(tiny, PADDED_COLS);
    product p = {
        c, input_of(tiny, PADDED_COLS), input_of(one, PADDED_COLS), real_scalar(1), real_scalar(1), .shortfall = 0};
    EXPECT(multiply_by_plan(case_queue(), p, (product_plan){METHOD_TMA, TILE_HUGE, 1}));
    expect_same_bits(fetched(c), wide_filled(CROUT_F64, 20, 20, 1, 21 * 0x1p-1070), "the sum");
}

static const int single_types[] = {CROUT_F32, CROUT_C64};

TEST(split_tiles, ON_CUDA)
{
    for (int round = 0; round < 12 && gpu_has(SPLIT_PRODUCT_NEEDS); round++)
        FOR_EACH (s, single_types) {
            if (!begin_case(60, "split"))
                continue;
            queue *q = case_queue();
            int side = SPLIT_LINES >> s, split_k = round % 6 == 5 ? 3 : 1;
            int64_t rows = draw_side(side), cols = draw_side(side),
                    depth = split_k * (split_min_depth(cuda_target(q)) + draw_side(40));
            product_trial t = random_product(single_types[s], rows, cols, depth, round % 4 == 2 ? 2 : 1);
            expect_plan_works(q, &t, (product_plan){METHOD_SPLIT, TILE_LARGE, split_k});
        }
}

/* More tiles than multiprocessors, in an odd number of rows, so that a cluster of the split product lacks its second
 * tile. */
TEST(blocks_take_tiles_in_turn, ON_CUDA | NOT_WHEN_SMALL)
{
    for (int round = 0; round < 4; round++) {
        if (!gpu_has(round < 2 ? SPLIT_PRODUCT_NEEDS : MMA_PIPELINE_NEEDS) ||
            !begin_case(700, "streams busy %d", round % 2))
            continue;
        int type = round < 2 ? CROUT_F32 : CROUT_F64;
        wide a = uniform_matrix(type, 2100, 100, 1), b = uniform_matrix(type, 100, 2100, 1);
        product_trial t = place_product(-1, a, b, 1, ANY_DENSE, ODD_COLS);
        queue *q = case_queue();
        q->streams_busy = round % 2;
        expect_plan_works(q, &t, (product_plan){round < 2 ? METHOD_SPLIT : METHOD_MMA, TILE_LARGE, 1});
        q->streams_busy = false;
    }
}

TEST(few_split_k_slices_of_a_large_result, ON_CUDA | NOT_WHEN_SMALL)
{
    for (int count = 1; count <= 3; count += 2)
        FOR_EACH_TYPE (type)
            if (begin_case(300, "split-K")) {
                product_trial t = random_product(type, 1031 / count, 301, 70, count);
                expect_plan_works(case_queue(), &t, (product_plan){METHOD_PLAIN, TILE_THIN, 2});
            }
}

TEST(hundreds_of_split_k_slices_give_the_same_bits, ON_CUDA)
{
    FOR_EACH_TYPE (type) {
        if (!begin_case(60, "split-K"))
            continue;
        wide a = uniform_matrix(type, 5, 9001, 1), b = uniform_matrix(type, 9001, 3, 1);
        product_trial first = place_product(1, a, b, 0, BY_ROWS, BY_COLS),
                      again = place_product(1, a, b, 0, BY_ROWS, BY_COLS);
        product_plan plan = {METHOD_PLAIN, TILE_THIN, 200};
        queue *q = case_queue();
        if (expect_plan_works(q, &first, plan) && expect_plan_works(q, &again, plan))
            expect_same_bits(fetched(again.placed.c), fetched(first.placed.c), "the second product");
    }
}

TEST(short_memory_means_smaller_pieces, ON_CUDA)
{
    /* Rows, columns, depth and count, of which a different one is cut each time. */
    const int shapes[][4] = {{1100, 20, 100, 1}, {20, 1100, 100, 1}, {20, 20, 1030, 1}, {20, 20, 200, 5}};
    for (int s = 0; s < 4 && gpu_has(SPLIT_PRODUCT_NEEDS); s++) {
        if (!begin_case(60, "split"))
            continue;
        const int *shape = shapes[s];
        wide a = uniform_matrix(CROUT_F32, shape[0], shape[2], shape[3]);
        wide b = uniform_matrix(CROUT_F32, shape[2], shape[1], shape[3]);
        product_trial t = place_product(-1, a, b, 0.5, ANY_DENSE, PADDED_COLS);
        size_t limit = split_space_in(NULL, &t.placed).bytes * 3 / 4;
        crout_set(use_new_context(), CROUT_SETTING_GPU_MEMORY, (int64_t)limit);
        queue *q = case_queue();
        expect_plan_works(q, &t, (product_plan){METHOD_SPLIT, TILE_LARGE, 1});
        EXPECT(q->scratch.peak > 0 && q->scratch.peak <= limit);
    }
}

static void try_without_memory(int type, int64_t side, int64_t depth)
{
    product_trial t = place_product(1, uniform_matrix(type, side, depth, 1), uniform_matrix(type, depth, side, 1), 0.5,
                                    BY_COLS, BY_COLS);
    crout_set(use_new_context(), CROUT_SETTING_GPU_MEMORY, 1);
    queue *q = case_queue();
    product p = t.placed;
    EXPECT(!multiply_by_plan(q, p, plan_product(q, p, true)));
    cuda_gemm.multiply(q, p.c, p.alpha, p.a, p.b, p.beta);
    if (expect_ok(q->status) && EXPECT(q->scratch.peak == 0))
        expect_product_result(&t);
}

TEST(no_memory_means_another_kernel, ON_CUDA)
{
    if (begin_case(60, "instead of split-K"))
        try_without_memory(CROUT_F64, 8, 20000);
    if (gpu_has(SPLIT_WGMMA_NEEDS) && begin_case(1024, "instead of the split product"))
        try_without_memory(CROUT_F32, 1536, 512);
}
