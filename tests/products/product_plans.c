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

TEST(large_products_get_the_fastest_method_that_is_allowed, ON_CUDA | ON_CUDA_PORTABLE)
{
    for (int round = 0; round < 4; round++)
        FOR_EACH_TYPE (type) {
            bool strict = round % 2, by_rows = round / 2;
            if (!begin_case(1, "type %d, strict %d, by rows %d", type, strict, by_rows))
                continue;
            crout_set(ctx, CROUT_SETTING_STRICT, strict);
            queue *q = case_queue();
            product_method wanted = METHOD_PLAIN;
            if (cuda_target(q)->hopper)
                wanted = type == CROUT_F64    ? METHOD_TMA
                         : type == CROUT_C128 ? METHOD_MMA
                         : strict             ? METHOD_PLAIN
                                              : METHOD_SPLIT;
            EXPECT(plan_product(q, product_shaped(type, 2000, 2000, 1000, by_rows), true).method == wanted);
            EXPECT(plan_product(q, product_shaped(type, 8191, 8191, 256, by_rows), true).method ==
                   (wanted == METHOD_TMA ? METHOD_MMA : wanted));
        }
}

TEST(shallow_updates_are_one_launch, ON_CUDA | ON_CUDA_PORTABLE)
{
    for (int round = 0; round < 40; round++)
        if (begin_case(1, "update")) {
            int64_t depth = draw_between(1, SPLIT_MIN_DEPTH - 1);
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
