/* Cutting a product into parts that are products themselves. */
#ifndef CROUT_CUDA_GEMM_PARTS_H
#define CROUT_CUDA_GEMM_PARTS_H

#include "cuda/gemm/product.h"

typedef struct extent {
    int64_t count, rows, cols, depth;
} extent;

/* A part further along the depth adds to what the earlier ones have left in C. */
static inline product part_of_product(product p, extent first, extent size)
{
    int64_t count = smaller(size.count, p.c.count - first.count), rows = smaller(size.rows, p.c.rows - first.rows);
    int64_t cols = smaller(size.cols, p.c.cols - first.cols), depth = smaller(size.depth, p.a.cols - first.depth);
    if (first.count + count < p.c.count)
        p.shortfall = 0;
    if (first.depth > 0)
        p.beta = real_scalar(1);
    p.shares_lines = p.shares_lines && rows == p.c.rows && cols == p.c.cols;
    p.triangle.offset += first.rows - first.cols;
    p.c = block(members(p.c, first.count, count), first.rows, first.cols, rows, cols);
    p.a = block(members(p.a, first.count, count), first.rows, first.depth, rows, depth);
    p.b = block(members(p.b, first.count, count), first.depth, first.cols, depth, cols);
    return p;
}

/* Moves `first` on to the next part, or returns false after the last. */
static inline bool next_part(product p, extent *first, extent size)
{
    if ((first->depth += size.depth) < p.a.cols)
        return true;
    first->depth = 0;
    if ((first->rows += size.rows) < p.c.rows)
        return true;
    first->rows = 0;
    if ((first->cols += size.cols) < p.c.cols)
        return true;
    first->cols = 0;
    return (first->count += size.count) < p.c.count;
}

#endif
