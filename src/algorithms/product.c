#include "algorithms/product.h"

#include "algorithms/folding.h"
#include "algorithms/progress.h"

/* A triangle of up to this order saves less than the kernels for whole products gain. */
enum { MAX_WHOLE_GRAM = 128 };

static int64_t half_of(int64_t side)
{
    return side > 512 ? round_up(side / 2, 128) : side / 2;
}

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
        int64_t half = half_of(c.cols);
        multiply_watched(q, col_range(c, 0, half), alpha, a, col_range(b, 0, half), beta);
        multiply_watched(q, col_range(c, half, c.cols), alpha, a, col_range(b, half, b.cols), beta);
    } else {
        int64_t half = half_of(c.rows);
        halves out = split_rows(c, half), in = split_rows(a, half);
        multiply_watched(q, out.top, alpha, in.top, b, beta);
        multiply_watched(q, out.bottom, alpha, in.bottom, b, beta);
    }
}

/* For a batch that shares A. Returns false, having done nothing, if it is better left a batch. */
static bool multiply_folded(queue *q, view c, scalar alpha, view a, view b, scalar beta)
{
    if (!is_worth_folding(q, a, b, c))
        return false;
    int mark = scratch_mark(q);
    view in = foldable_input(q, b), out = foldable_output(q, c);
    if (in.data && out.data) {
        if (in.data != b.data)
            copy(q, in, b);
        if (!scalar_equals(beta, 0))
            copy(q, out, c);
        q->is_folded = true;
        multiply(q, folded(out), alpha, members(a, 0, 1), folded(in), beta);
        q->is_folded = false;
        copy(q, c, out);
    }
    scratch_release(q, mark);
    return in.data && out.data;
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
    if (!multiply_folded(q, c, alpha, a, b, beta) &&
        !multiply_folded(q, transposed(c), alpha, transposed(b), transposed(a), beta))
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
