/* Which kernel a product gets. Planning touches no memory, so these shapes cost nothing. */
#include "cuda/gemm/split.h"
#include "cuda/runtime/stream.h"
#include "products/direct.h"

static product product_shaped(int type, int64_t rows, int64_t cols, int64_t depth, bool by_rows)
{
    product p = {shaped(type, rows, cols, 1, by_rows),
                 shaped(type, rows, depth, 1, by_rows),
                 shaped(type, depth, cols, 1, by_rows),
                 real_scalar(1),
                 real_scalar(0),
                 0};
    return oriented_product(p);
}

static product_method fastest_method(const launch_target *target, int type, bool strict)
{
    if (is_single(type) && strict)
        return METHOD_PLAIN;
    if (is_single(type) && target_has(target, SPLIT_PRODUCT_NEEDS) && target->rates.split_by_mma > target->rates.fp32)
        return METHOD_SPLIT;
    if (type == CROUT_F64 && target_has(target, TMA_PRODUCT_NEEDS))
        return METHOD_TMA;
    return prefers_fp64_mma(target, type) ? METHOD_MMA : METHOD_PLAIN;
}

TEST(large_products_get_the_fastest_method_that_is_allowed, ON_CUDA | ON_CUDA_PORTABLE)
{
    for (int round = 0; round < 4; round++)
        FOR_EACH_TYPE (type) {
            bool strict = round % 2, by_rows = round / 2;
            if (!begin_case(1, "type %d, strict %d, by rows %d", type, strict, by_rows))
                continue;
            crout_set(ctx, CROUT_SETTING_STRICT, strict);
            queue *q = case_queue();
            product_method wanted = fastest_method(cuda_target(q), type, strict);
            EXPECT(plan_product(q, product_shaped(type, 2000, 2000, 1000, by_rows), true).method == wanted);
            EXPECT(plan_product(q, product_shaped(type, 8191, 8191, 256, by_rows), true).method ==
                   (wanted == METHOD_TMA ? METHOD_MMA : wanted));
        }
}

static unsigned needs_of(product_plan plan)
{
    switch (plan.method) {
    case METHOD_PLAIN: return 0;
    case METHOD_MMA: return plan.tile >= TILE_LARGE ? MMA_PIPELINE_NEEDS : MMA_PRODUCT_NEEDS;
    case METHOD_TMA: return TMA_PRODUCT_NEEDS;
    case METHOD_SPLIT: return SPLIT_PRODUCT_NEEDS;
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
            EXPECT(plan.method != METHOD_SPLIT && plan.split_k == 1);
        }
}

TEST(a_long_depth_is_x_larger_than_the_operands, ON_CUDA | ON_CUDA_PORTABLE)
{
    FOR_EACH_TYPE (type)
        if (begin_case(1, "type %d", type)) {
            queue *q = case_queue();
            product p = product_shaped(type, 20, 9, 100000, false);
            product_plan plan = plan_product(q, p, true), frugal = plan_product(q, p, false);
            EXPECT(plan.split_k > 1 && plan.split_k * packed_bytes(p.c) <= packed_bytes(p.a) + packed_bytes(p.b));
            EXPECT(frugal.split_k == 1 && frugal.method != METHOD_SPLIT);
        }
}
