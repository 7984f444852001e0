/* Which kernel a product gets. Planning touches no memory, so these shapes cost nothing. */
#include "cuda/gemm/int8/int8.h"
#include "cuda/gemm/split.h"
#include "cuda/runtime/queue.h"
#include "products/direct.h"

static product product_shaped(int type, int64_t rows, int64_t cols, int64_t depth, bool by_rows)
{
    product p = {shaped(type, rows, cols, 1, by_rows),
                 shaped(type, rows, depth, 1, by_rows),
                 shaped(type, depth, cols, 1, by_rows),
                 real_scalar(1),
                 real_scalar(0),
                 .shortfall = 0};
    return oriented_product(p);
}

/* By the data sheets, for f32, f64, c64 and c128. */
static const struct {
    int profile;
    product_method fastest[4], strict[4];
} cards[] = {
    {0, {METHOD_SPLIT, METHOD_INT8, METHOD_INT8, METHOD_INT8}, {METHOD_PLAIN, METHOD_TMA, METHOD_PLAIN, METHOD_MMA}},
    {75,
     {METHOD_SPLIT, METHOD_INT8, METHOD_INT8, METHOD_INT8},
     {METHOD_PLAIN, METHOD_PLAIN, METHOD_PLAIN, METHOD_PLAIN}},
    {80, {METHOD_SPLIT, METHOD_INT8, METHOD_INT8, METHOD_INT8}, {METHOD_PLAIN, METHOD_MMA, METHOD_PLAIN, METHOD_MMA}},
    {89,
     {METHOD_PLAIN, METHOD_INT8, METHOD_INT8, METHOD_INT8},
     {METHOD_PLAIN, METHOD_PLAIN, METHOD_PLAIN, METHOD_PLAIN}},
    {100, {METHOD_SPLIT, METHOD_INT8, METHOD_INT8, METHOD_INT8}, {METHOD_PLAIN, METHOD_MMA, METHOD_PLAIN, METHOD_MMA}},
    {120,
     {METHOD_PLAIN, METHOD_INT8, METHOD_INT8, METHOD_INT8},
     {METHOD_PLAIN, METHOD_PLAIN, METHOD_PLAIN, METHOD_PLAIN}}};

/* Planning needs no GPU, so this queue has only a target. */
static queue *queue_for_card(int profile, bool strict)
{
    const gpu_card h100 = {"H100", 90, 132, 1980, 81559, 2619, 5120, 2, {227 << 10, 228 << 10, 2048}, 16, true};
    const gpu_card *card = profile ? profile_card(profile) : &h100;
    cuda_queue *made = case_memory(sizeof *made);
    made->targets[STREAM_MAIN] = target_for(card, architecture_of(card->capability));
    made->base.settings.strict = strict;
    return &made->base;
}

TEST(large_products_get_the_fastest_method_that_is_allowed, ON_CPU)
{
    FOR_EACH (c, cards)
        for (int round = 0; round < 4; round++) {
            bool strict = round % 2, by_rows = round / 2;
            if (!begin_case(1, "profile %d, strict %d, by rows %d", cards[c].profile, strict, by_rows))
                continue;
            queue *q = queue_for_card(cards[c].profile, strict);
            FOR_EACH_TYPE (type) {
                product_method wanted = (strict ? cards[c].strict : cards[c].fastest)[type - CROUT_F32];
                product_method planned = plan_product(q, product_shaped(type, 8192, 8192, 8192, by_rows), true).method;
                expect(planned == wanted, "%s gets method %d", crout_type_name(type), planned);
                EXPECT(large_product_method(cuda_target(q), type, strict) == wanted);
                EXPECT(plan_product(q, product_shaped(type, 8191, 8191, 8191, by_rows), true).method ==
                       (wanted == METHOD_TMA ? METHOD_MMA : wanted));
            }
        }
}

TEST(double_precision_is_emulated_from_the_depth_where_that_pays, ON_CPU)
{
    const int depths[][3] = {{0, 512, 2048}, {80, 256, 2048}, {89, 16, 128}, {75, 8, 128}}; /* plain at the first */
    FOR_EACH (d, depths)
        if (begin_case(1, "profile %d", depths[d][0]))
            for (int deep = 0; deep < 2; deep++) {
                product p = product_shaped(CROUT_F64, 8192, 8192, depths[d][1 + deep], false);
                EXPECT((plan_product(queue_for_card(depths[d][0], false), p, true).method == METHOD_INT8) == deep);
            }
}

TEST(columns_beyond_whole_waves_are_set_apart, ON_CPU)
{
    const int cases[][2] = {{768, 704}, {704, 0}, {4096, 0}}; /* the order, and the columns that fill whole waves */
    FOR_EACH (c, cases)
        if (begin_case(1, "order %d", cases[c][0])) {
            queue *q = queue_for_card(0, false);
            product p = product_shaped(CROUT_C128, cases[c][0], cases[c][0], cases[c][0], false);
            EXPECT(cols_in_whole_waves(q, p, plan_product(q, p, true)) == cases[c][1]);
        }
}

TEST(the_portable_setting_keeps_to_plain_products, ON_CUDA_PORTABLE)
{
    FOR_EACH_TYPE (type)
        if (begin_case(1, "type %d", type))
            EXPECT(plan_product(case_queue(), product_shaped(type, 8192, 8192, 8192, false), true).method ==
                   METHOD_PLAIN);
}

static unsigned needs_of(product_plan plan)
{
    switch (plan.method) {
    case METHOD_PLAIN: return 0;
    case METHOD_MMA: return plan.tile >= TILE_LARGE ? MMA_PIPELINE_NEEDS : MMA_PRODUCT_NEEDS;
    case METHOD_TMA: return TMA_PRODUCT_NEEDS;
    case METHOD_SPLIT: return SPLIT_PRODUCT_NEEDS;
    case METHOD_INT8: return INT8_PRODUCT_NEEDS;
    }
    return ~0U;
}

TEST(no_plan_needs_what_its_architecture_lacks, ON_CUDA)
{
    const unsigned architectures[] = {SM75_CAPABILITIES, SM80_CAPABILITIES, SM90_CAPABILITIES, SM90A_CAPABILITIES};
    FOR_EACH (a, architectures) {
        if (!begin_case(1, "capabilities %#x", architectures[a]))
            continue;
        queue *q = case_queue();
        /* Nothing is launched, and the queue describes its target anew when it is next entered. */
        ((launch_target *)cuda_target(q))->capabilities &= architectures[a];
        for (int round = 0; round < 800; round++) {
            int64_t scale = round % 4 < 2 ? 1 : 32;
            product p = product_shaped(draw_type(), scale * draw_size(512), scale * draw_size(512),
                                       scale * draw_size(512), round % 2);
            EXPECT(HAS_ALL(architectures[a], needs_of(plan_product(q, p, true))));
        }
    }
}

TEST(shallow_updates_are_one_launch, ON_CUDA | ON_CUDA_PORTABLE)
{
    for (int round = 0; round < 40; round++)
        if (begin_case(1, "update")) {
            int64_t depth = draw_between(1, 95);
            product p = product_shaped(draw_type(), draw_size(30000), draw_size(30000), depth, round % 2);
            product_plan plan = plan_product(case_queue(), p, true);
            bool has_slow_fp64 = !gpu_has(GPU_FP64_MMA) && !is_single(p.c.type);
            EXPECT(plan.method != METHOD_SPLIT && (plan.method != METHOD_INT8 || has_slow_fp64) && plan.split_k == 1);
        }
}

TEST(a_long_depth_is_cut_into_slices_no_larger_than_the_operands, ON_CUDA | ON_CUDA_PORTABLE)
{
    FOR_EACH_TYPE (type)
        if (begin_case(1, "type %d", type)) {
            /* Where FP64 is slow, the int8 product would take it whole. */
            crout_set(ctx, CROUT_SETTING_STRICT, !is_single(type));
            queue *q = case_queue();
            product p = product_shaped(type, 20, 9, 100000, false);
            product_plan plan = plan_product(q, p, true), frugal = plan_product(q, p, false);
            EXPECT(plan.split_k > 1 && plan.split_k * packed_bytes(p.c) <= packed_bytes(p.a) + packed_bytes(p.b));
            EXPECT(frugal.split_k == 1 && frugal.method != METHOD_SPLIT);
        }
}
