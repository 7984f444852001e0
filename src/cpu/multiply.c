/* The choice of product: vector lanes for tiny matrices, the BLAS for large ones, and our own tiles for the rest. */
#include "cpu/blas.h"
#include "cpu/kernels.h"
#include "cpu/primitives.h"
#include "cpu/threads.h"

typedef struct product {
    view c, a, b;
    scalar alpha, beta;
} product;

static void multiply_piece(const void *data, piece p)
{
    const product *job = data;
    view c = block(job->c, p.row, p.col, p.rows, p.cols);
    view a = row_range(job->a, p.row, p.row + p.rows), b = col_range(job->b, p.col, p.col + p.cols);
    for (int64_t member = p.member; member < p.member + p.count; member++)
        kernels_for(c.type)->multiply(member_of(c, member), job->alpha, member_of(a, member), member_of(b, member),
                                      job->beta, p.workspace);
}

/* The BLAS's threads and ours spin against each other whenever the work changes hands, so only large products pay. */
static bool suits_blas(view c, int64_t depth)
{
    int64_t shortest = smaller(smaller(c.rows, c.cols), depth);
    return shortest >= (chosen_instruction_set() == SET_PORTABLE ? CPU_BLOCK / 2 : 4 * CPU_BLOCK);
}

void cpu_multiply(queue *q, view c, scalar alpha, view a, view b, scalar beta)
{
    if (multiply_small(q, c, alpha, a, b, beta))
        return;
    if (suits_blas(c, a.cols) && blas_multiply(q, c, alpha, a, b, beta))
        return;
    product job = {c, a, b, alpha, beta};
    if (runs_along_rows(c))
        job = (product){transposed(c), transposed(b), transposed(a), alpha, beta};
    /* A thin product is bound by memory, so its multiply-adds take longer. */
    double thinness = (double)larger(1, 8 / smaller(c.rows, c.cols));
    double an_entry = (double)(a.cols + 8) * thinness * nanoseconds_a_multiply_add(c.type);
    piece_work work = {multiply_piece, CUT_SQUARES, an_entry, WORKSPACE_BYTES};
    /* For one column, threads pay off sooner: each gets the same rows in every solve, and finds them in its own cache.
     */
    if (job.c.cols == 1 && c.count == 1) {
        work.cut = CUT_COLUMNS_THEN_ROWS;
        work.nanoseconds_an_entry = 0.2 * (double)((a.cols + 8) * entry_bytes(c.type));
    }
    run_pieces(q, job.c, work, &job);
}

/* Halving leaves nearly all of the work to rectangles. */
void cpu_multiply_lower(queue *q, view c, scalar alpha, view a, view b, scalar beta)
{
    enum { COLUMN_BY_COLUMN = 8 };
    for (int64_t j = 0; j < c.cols && c.cols <= COLUMN_BY_COLUMN && queue_ok(q); j++)
        cpu_multiply(q, block(c, j, j, c.rows - j, 1), alpha, row_range(a, j, a.rows), col_range(b, j, j + 1), beta);
    if (c.cols <= COLUMN_BY_COLUMN || !queue_ok(q))
        return;
    int64_t half = c.rows > c.cols ? c.cols : round_up(c.cols / 2, COLUMN_BY_COLUMN);
    quadrants out = split_diagonal(c, half);
    halves in = split_rows(a, half);
    cpu_multiply(q, out.bottom_left, alpha, in.bottom, col_range(b, 0, half), beta);
    cpu_multiply_lower(q, out.top_left, alpha, in.top, col_range(b, 0, half), beta);
    cpu_multiply_lower(q, out.bottom_right, alpha, in.bottom, col_range(b, half, b.cols), beta);
}
