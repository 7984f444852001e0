/* The choice of kernel for a product. */
#include "cuda/multiply.h"

#include "cuda/multiply_split.h"
#include "cuda/stream.h"

enum { THIN = 16, SHALLOW = 32 };

/* Thin results stand upright, and the others run down their columns. */
static product oriented(product p)
{
    bool thin = smaller(p.c.rows, p.c.cols) <= THIN && p.a.cols > SHALLOW;
    if (thin ? p.c.rows >= p.c.cols : !runs_along_rows(p.c))
        return p;
    return (product){transposed(p.c), transposed(p.b), transposed(p.a), p.alpha, p.beta, 0};
}

static bool uses_tensor_cores(queue *q, int type)
{
    return cuda_target(q)->hopper && !(q->settings.strict && is_single(type));
}

static int64_t tile_count(queue *q, view c, tile_size size)
{
    tile_shape tile = (uses_tensor_cores(q, c.type) ? tensor_tile_shape : plain_tile_shape)(c.type, size);
    return divide_up(c.rows, tile.rows) * divide_up(c.cols, tile.cols) * c.count;
}

static tile_size choose_tile(queue *q, product p)
{
    int64_t multiprocessors = cuda_target(q)->multiprocessors;
    if (p.c.cols <= THIN)
        return TILE_THIN;
    if (p.a.cols <= SHALLOW || tile_count(q, p.c, TILE_MEDIUM) < multiprocessors)
        return TILE_SMALL;
    return p.c.rows <= 64 || tile_count(q, p.c, TILE_LARGE) < 3 * multiprocessors ? TILE_MEDIUM : TILE_LARGE;
}

void cuda_multiply(queue *q, view c, scalar alpha, view a, view b, scalar beta)
{
    product p = oriented((product){c, a, b, alpha, beta, 0});
    if (split_applies(q, p) && smaller(c.rows, c.cols) >= 256 && c.rows * c.cols * a.cols > 4e8 && multiply_split(q, p))
        return;
    cudaError_t error = uses_tensor_cores(q, c.type) ? launch_tensor_product(cuda_target(q), &p, choose_tile(q, p), q->lanes_busy ? 1 : INT32_MAX) : launch_plain_product(cuda_target(q), &p, choose_tile(q, p));
    cuda_check(q, error, "multiplying");
}
