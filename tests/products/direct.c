#include "products/direct.h"

#include "api/context.h"
#include "cuda/runtime/stream.h"

static void leave_queue(void *q)
{
    (void)context_leave(q);
}

static queue *entered_queue(void)
{
    queue *q = NULL;
    if (context_enter(ctx, config->device, &q) != CROUT_OK)
        abandon_case(crout_last_error());
    return q;
}

queue *case_queue(void)
{
    queue *q = entered_queue();
    at_case_end(leave_queue, q);
    return q;
}

bool gpu_has(unsigned needs)
{
    queue *q = entered_queue();
    bool has = target_has(cuda_target(q), needs);
    leave_queue(q);
    return has;
}

product_trial place_product(wide_number alpha, wide a, wide b, wide_number beta, test_layout inputs, test_layout output)
{
    int64_t count = larger(a.count, b.count);
    wide c =
        beta == 0 ? wide_filled(a.type, a.rows, b.cols, count, NAN) : uniform_matrix(a.type, a.rows, b.cols, count);
    view in_a = broadcast(input_of(a, inputs), count), in_b = broadcast(input_of(b, inputs), count);
    product placed = {in_out_of(c, output), in_a, in_b, scalar_of(alpha), scalar_of(beta), .shortfall = 0};
    return (product_trial){alpha, beta, a, b, c, placed};
}

product_trial random_product(int type, int64_t rows, int64_t cols, int64_t depth, int64_t count)
{
    int64_t broadcast_side = draw_between(0, 3);
    wide a = uniform_matrix(type, rows, depth, broadcast_side == 0 ? 1 : count);
    wide b = uniform_matrix(type, depth, cols, broadcast_side == 1 ? 1 : count);
    wide_number alpha = draw_number(type), beta = draw_bits() % 3 ? draw_number(type) : 0;
    return place_product(alpha, a, b, beta, ANY_LAYOUT, draw_bits() % 2 ? PADDED_COLS : ANY_LAYOUT);
}

bool expect_product_result(const product_trial *t)
{
    return expect_product(t->alpha, t->a, t->b, t->beta, t->c, fetched(t->placed.c));
}

bool expect_plan_works(queue *q, const product_trial *t, product_plan plan)
{
    return EXPECT(multiply_by_plan(q, t->placed, plan)) && expect_ok(q->status) && expect_product_result(t);
}
