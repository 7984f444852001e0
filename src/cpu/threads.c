#include "cpu/threads.h"

#include <math.h>

enum { NANOSECONDS_A_THREAD = 20000, PIECES_A_THREAD = 8, ROW_STEP = 48, COLUMN_STEP = 8, PAGE_BYTES = 4096 };

int threads_for(double nanoseconds)
{
    if (nanoseconds < 2 * NANOSECONDS_A_THREAD)
        return 1;
    return (int)fmin(available_threads(), nanoseconds / NANOSECONDS_A_THREAD);
}

workspaces take_workspaces(queue *q, int threads, size_t bytes)
{
    bytes = (size_t)round_up((int64_t)bytes, PAGE_BYTES);
    return (workspaces){bytes ? scratch_take(q, bytes <= WORKER_BYTES ? bytes : (size_t)threads * bytes) : NULL, bytes};
}

typedef struct tiling {
    piece whole, step;
    piece_work work;
    const void *job;
    workspaces spaces;
} tiling;

piece nth_piece(piece whole, piece step, int64_t index)
{
    int64_t down = divide_up(whole.rows, step.rows), across = divide_up(whole.cols, step.cols);
    piece p = {.row = index % down * step.rows,
               .col = index / down % across * step.cols,
               .member = index / down / across * step.count};
    p.rows = smaller(step.rows, whole.rows - p.row);
    p.cols = smaller(step.cols, whole.cols - p.col);
    p.count = smaller(step.count, whole.count - p.member);
    return p;
}

static void run_piece(const void *job, int64_t task, int thread)
{
    const tiling *t = job;
    piece p = nth_piece(t->whole, t->step, task);
    p.workspace = workspace_of(t->spaces, thread);
    t->work.body(t->job, p);
}

int64_t piece_count(piece whole, piece step)
{
    return divide_up(whole.rows, step.rows) * divide_up(whole.cols, step.cols) * divide_up(whole.count, step.count);
}

/* Members are cut only into a piece a thread, or two for squares, since each piece reads shared operands again. */
static piece piece_size(piece whole, cut how, int64_t threads)
{
    piece step = whole;
    step.count = divide_up(whole.count, threads * PIECES_A_THREAD);
    int64_t parts = divide_up(how == CUT_SQUARES ? 2 * threads : threads, whole.count), across = parts;
    if (how == CUT_NOWHERE || parts == 1)
        return step;
    if (how == CUT_SQUARES) {
        while (across > 1 && whole.cols / across * parts < whole.rows * across)
            across /= 2;
    }
    step.cols = round_up(divide_up(whole.cols, across), COLUMN_STEP);
    if (how != CUT_COLUMNS)
        step.rows = round_up(divide_up(whole.rows, larger(1, parts / divide_up(whole.cols, step.cols))), ROW_STEP);
    return step;
}

void run_pieces(queue *q, view shape, piece_work work, const void *job)
{
    bool divisible = shape.count > 1 || work.cut != CUT_NOWHERE;
    int threads =
        divisible ? threads_for((double)(shape.rows * shape.cols * shape.count) * work.nanoseconds_an_entry) : 1;
    int mark = scratch_mark(q);
    workspaces spaces = take_workspaces(q, threads, work.workspace_bytes);
    piece whole = {0, 0, 0, shape.rows, shape.cols, shape.count, spaces.memory};
    if (queue_ok(q) && threads == 1) {
        work.body(job, whole);
    } else if (queue_ok(q)) {
        tiling t = {whole, piece_size(whole, work.cut, threads), work, job, spaces};
        run_tasks(threads, piece_count(whole, t.step), run_piece, &t);
    }
    scratch_release(q, mark);
}
