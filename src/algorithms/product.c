#include "algorithms/product.h"

#include "algorithms/progress.h"

/* A triangle of up to this order saves less than the kernels for whole products gain. */
enum { MAX_WHOLE_GRAM = 128 };

/* Halves a product for as long as it would keep a listener waiting. */
static void multiply_watched(queue *q, view c, scalar alpha, view a, view b, scalar beta)
{
    double operations = operation_count(c, c.rows, c.cols, a.cols);
    if (!queue_ok(q))
        return;
    if (!too_long_to_watch(q, operations) || larger(c.rows, c.cols) == 1) {
        q->backend->gemm->multiply(q, c, alpha, a, b, beta);
        advance(q, operations);
    } else if (c.rows < c.cols) {
        multiply_watched(q, transposed(c), alpha, transposed(b), transposed(a), beta);
    } else {
        int64_t half = c.rows > 512 ? round_up(c.rows / 2, 128) : c.rows / 2;
        halves out = split_rows(c, half), in = split_rows(a, half);
        multiply_watched(q, out.top, alpha, in.top, b, beta);
        multiply_watched(q, out.bottom, alpha, in.bottom, b, beta);
    }
}

void multiply(queue *q, view c, scalar alpha, view a, view b, scalar beta)
{
    if (!has_work(q, c))
        return;
    if (a.cols == 0 || scalar_equals(alpha, 0)) {
        scale(q, c, beta, c);
        return;
    }
    /* Solves with upper triangles pass reversed views. Each index runs through two operands, so reversing it in both
     * leaves the product as it was. */
    if (c.row_stride < 0) {
        c = rows_reversed(c);
        a = rows_reversed(a);
    }
    if (c.col_stride < 0) {
        c = cols_reversed(c);
        b = cols_reversed(b);
    }
    if (a.col_stride < 0 && b.row_stride < 0) {
        a = cols_reversed(a);
        b = rows_reversed(b);
    }
    multiply_watched(q, c, alpha, a, b, beta);
}

void multiply_lower_by_halves(queue *q, view c, scalar alpha, view a, view b, scalar beta)
{
    int64_t half = c.cols > 512 ? round_up(c.cols / 2, 128) : divide_up(c.cols, 2);
    quadrants out = split_diagonal(c, half);
    halves in = split_rows(a, half);
    if (half == 1)
        multiply(q, out.top_left, alpha, in.top, col_range(b, 0, half), beta);
    else
        multiply_lower(q, out.top_left, alpha, in.top, col_range(b, 0, half), beta);
    multiply(q, out.bottom_left, alpha, in.bottom, col_range(b, 0, half), beta);
    multiply_lower(q, out.bottom_right, alpha, in.bottom, col_range(b, half, b.cols), beta);
}

/* Halves the work for as long as it would keep a listener waiting. */
void multiply_lower(queue *q, view c, scalar alpha, view a, view b, scalar beta)
{
    double operations = operation_count(c, 2 * c.rows - c.cols, c.cols, a.cols) / 2;
    bool only_scales = a.cols == 0 || scalar_equals(alpha, 0);
    if (!has_work(q, c) || (only_scales && scalar_equals(beta, 1)))
        return;
    if (c.cols == 1) {
        multiply(q, c, alpha, a, b, beta);
    } else if (!only_scales && !too_long_to_watch(q, operations)) {
        q->backend->gemm->multiply_lower(q, c, alpha, a, b, beta);
        advance(q, operations);
    } else {
        multiply_lower_by_halves(q, c, alpha, a, b, beta);
    }
}

void add_lower_gram(queue *q, view c, double alpha, view a, double beta)
{
    bool is_small = c.cols <= block_size(q, MAX_WHOLE_GRAM) && c.rows == c.cols;
    (is_small || (a.cols == 0 && beta == 0) ? multiply : multiply_lower)(
        q, c, real_scalar(alpha), a, adjoint(row_range(a, 0, c.cols)), real_scalar(beta));
}

void gram(queue *q, view c, view a)
{
    add_lower_gram(q, c, 1, a, 0);
    copy_lower(q, c, c, UPPER_MIRRORED);
}

void multiply_triangle(queue *q, unsigned flags, view c, scalar alpha, view a, view b, scalar beta)
{
    if (flags & CROUT_UPPER)
        multiply_lower(q, transposed(c), alpha, transposed(b), transposed(a), beta);
    else
        multiply_lower(q, c, alpha, a, b, beta);
}
