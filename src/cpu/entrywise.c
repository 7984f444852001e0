/* Fill, copy, add and transpose. Memory bounds their speed, and large ones are spread over the cores. */
#include "cpu/kernels.h"
#include "cpu/primitives.h"
#include "cpu/threads.h"

enum { CONVERSION_BAND = 64, TRANSPOSE_TILE = 64 };

typedef struct operands {
    view out, a, b;
    scalar alpha, beta;
} operands;

static bool members_adjoin(view a)
{
    return a.batch_stride == a.cols * a.col_stride;
}

static view members_side_by_side(view a)
{
    a.cols *= a.count;
    a.count = 1;
    return a;
}

static bool columns_adjoin(view a)
{
    return a.col_stride == a.rows * a.row_stride;
}

static view columns_end_to_end(view a)
{
    a.rows *= a.cols;
    a.cols = 1;
    return a;
}

static void reshape(operands *job, view (*change)(view))
{
    job->out = change(job->out);
    job->a = change(job->a);
    job->b = change(job->b);
}

/* Makes the columns of the output as long and as dense as they can be, then runs `body` over it in pieces. */
static void run_entrywise(queue *q, operands job, void (*body)(const void *, piece))
{
    if (runs_along_rows(job.out))
        reshape(&job, transposed);
    if (job.out.row_stride < 0)
        reshape(&job, rows_reversed);
    if (columns_adjoin(job.out) && columns_adjoin(job.a) && columns_adjoin(job.b) && members_adjoin(job.out) &&
        members_adjoin(job.a) && members_adjoin(job.b))
        reshape(&job, members_side_by_side);
    if (columns_adjoin(job.out) && columns_adjoin(job.a) && columns_adjoin(job.b))
        reshape(&job, columns_end_to_end);
    bool streams = job.a.type == job.out.type && !runs_along_rows(job.a) && !runs_along_rows(job.b);
    double an_entry = (streams ? 0.05 : 0.2) * (double)entry_bytes(job.out.type);
    run_pieces(q, job.out, (piece_work){body, CUT_COLUMNS_THEN_ROWS, an_entry, 0}, &job);
}

static void fill_piece(const void *data, piece p)
{
    const operands *job = data;
    kernels_for(job->out.type)->fill(piece_of(job->out, p), job->alpha);
}

void cpu_fill(queue *q, view out, scalar value)
{
    run_entrywise(q, (operands){.out = out, .a = out, .b = out, .alpha = value}, fill_piece);
}

static void copy_piece(const void *data, piece p)
{
    const operands *job = data;
    kernels_for(job->out.type)->copy(piece_of(job->out, p), piece_of(job->a, p));
}

static void convert_column(view out, view in)
{
    for (int64_t i = 0; i < out.rows; i++)
        store_scalar(out.data, out.type, i * out.row_stride, scalar_at(in, i, 0, 0));
}

static void convert_piece(const void *data, piece p)
{
    const operands *job = data;
    int64_t band = runs_along_rows(job->a) ? CONVERSION_BAND : p.rows;
    for (int64_t member = p.member; member < p.member + p.count; member++) {
        for (int64_t top = 0; top < p.rows; top += band) {
            for (int64_t j = p.col; j < p.col + p.cols; j++) {
                piece column = {p.row + top, j, member, smaller(band, p.rows - top), 1, 1, NULL};
                convert_column(piece_of(job->out, column), piece_of(job->a, column));
            }
        }
    }
}

void cpu_copy(queue *q, view out, view in)
{
    run_entrywise(q, (operands){.out = out, .a = in, .b = in}, out.type == in.type ? copy_piece : convert_piece);
}

typedef struct lower_copy {
    view out, in;
    upper_part upper;
} lower_copy;

/* Takes some columns from the diagonal down, and the rows that mirror them. */
static void copy_lower_piece(const void *data, piece p)
{
    const lower_copy *job = data;
    const kernels *k = kernels_for(job->out.type);
    for (int64_t member = p.member; member < p.member + p.count; member++) {
        view out = member_of(job->out, member), in = member_of(job->in, member);
        for (int64_t left = p.col; left < p.col + p.cols; left += TRANSPOSE_TILE) {
            int64_t cols = smaller(TRANSPOSE_TILE, p.col + p.cols - left), end = left + cols;
            k->copy_lower(block(out, left, left, cols, cols), block(in, left, left, cols, cols), job->upper);
            view below = block(out, end, left, out.rows - end, cols),
                 right = block(out, left, end, cols, out.cols - end);
            if (!is_empty(below) && !same_entries(out, in))
                k->copy(below, block(in, end, left, below.rows, cols));
            if (!is_empty(right) && job->upper == UPPER_MIRRORED)
                k->copy(right, adjoint(below));
            else if (!is_empty(right))
                k->fill(runs_along_rows(right) ? transposed(right) : right, real_scalar(0));
        }
    }
}

void cpu_copy_lower(queue *q, view out, view in, upper_part upper)
{
    piece_work work = {copy_lower_piece, CUT_COLUMNS, 0.2 * (double)entry_bytes(out.type), 0};
    run_pieces(q, out, work, &(lower_copy){out, in, upper});
}

static void add_piece(const void *data, piece p)
{
    const operands *job = data;
    kernels_for(job->out.type)
        ->add(piece_of(job->out, p), job->alpha, piece_of(job->a, p), job->beta, piece_of(job->b, p));
    (void)should_stop_after(p.rows * p.cols * p.count * (is_complex(job->out.type) ? 2 : 1));
}

void cpu_add(queue *q, view out, scalar alpha, view a, scalar beta, view b)
{
    run_entrywise(q, (operands){out, a, scalar_equals(beta, 0) ? a : b, alpha, beta}, add_piece);
}

/* The job is the columns that are to be exchanged with rows. */
static void transpose_band(const void *data, int64_t task, int thread)
{
    (void)thread;
    const view *batch = data;
    int64_t bands = divide_up(batch->cols, TRANSPOSE_TILE), left = task % bands * TRANSPOSE_TILE;
    view a = member_of(*batch, task / bands);
    int64_t cols = smaller(TRANSPOSE_TILE, a.cols - left);
    for (int64_t top = left, rows = cols; rows > 0; top += rows, rows = smaller(TRANSPOSE_TILE, a.rows - top))
        kernels_for(a.type)->exchange_transposed(block(a, top, left, rows, cols), block(a, left, top, cols, rows));
}

void cpu_transpose(queue *q, view a, int64_t lines)
{
    a = col_range(a, 0, lines);
    run_watched_tasks(q, threads_for(0.1 * (double)packed_bytes(a)), a.count * divide_up(lines, TRANSPOSE_TILE),
                      transpose_band, &a);
}
