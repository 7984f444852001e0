/* Triangles and trapezoids on every path that takes them, with operands that are apart or that share their lines. */
#include "cuda/gemm/multiply_split.h"
#include "cuda/runtime/stream.h"
#include "products/direct.h"

static void try_trapezoid(int type, const int shape[3], product_plan plan, bool busy)
{
    int64_t count = shape[0] < 400 && draw_bits() % 4 == 0 ? 2 : 1;
    bool is_gram = draw_bits() % 2;
    wide a = uniform_matrix(type, shape[0], shape[2], count);
    wide b = is_gram ? wide_adjoint(wide_block(a, 0, 0, shape[1], shape[2]))
                     : uniform_matrix(type, shape[2], shape[1], count);
    product_trial t = place_product(-1, a, b, (double)(draw_bits() % 2), ANY_DENSE, ANY_DENSE);
    if (is_gram)
        t.placed.b = adjoint(row_range(t.placed.a, 0, shape[1]));
    t.placed.triangle.sign = 1;
    queue *q = case_queue();
    q->streams_busy = busy;
    if (EXPECT(multiply_by_plan(q, oriented_product(t.placed), plan)) && expect_ok(q->status))
        expect_triangle_product(CROUT_LOWER, t.alpha, t.a, t.b, t.beta, t.c, fetched(t.placed.c));
    q->streams_busy = false;
}

/* Rows, columns, depth, and the size of the case. The last has more tiles than multiprocessors, in pairs. */
static const int shapes[][4] = {
    {130, 130, 170, 60}, {300, 141, 170, 100}, {390, 390, 165, 140}, {2300, 1300, 161, 700}};

TEST(by_the_split_product, ON_CUDA)
{
    FOR_EACH (s, shapes)
        for (int round = 0; round < (s < 2 ? 8 : 2) && gpu_has(SPLIT_PRODUCT_NEEDS); round++)
            if (begin_case(shapes[s][3], "split"))
                try_trapezoid(s < 2 && round % 2 ? CROUT_C64 : CROUT_F32, shapes[s],
                              (product_plan){METHOD_SPLIT, TILE_LARGE, round / 6 + 1}, round % 2);
}

TEST(by_the_general_method, ON_CUDA)
{
    FOR_EACH (s, shapes)
        for (int round = 0; round < (s < 2 ? 6 : 2); round++)
            if (begin_case(shapes[s][3], "partial")) {
                int type = s < 2 ? draw_type() : CROUT_F64;
                product_method method = gpu_has(MMA_PRODUCT_NEEDS) ? METHOD_MMA : METHOD_PLAIN;
                try_trapezoid(type, shapes[s], (product_plan){method, TILE_LARGE, (s < 2 ? round / 4 : round) + 1},
                              round % 2);
            }
}
