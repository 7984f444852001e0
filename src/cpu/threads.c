#include "cpu/threads.h"

#include <math.h>

enum { NANOSECONDS_A_THREAD = 20000, PIECES_A_THREAD = 8, ROW_STEP = 48, COLUMN_STEP = 8, PAGE_BYTES = 4096 };

/* Small parts of one matrix use memory badly, so they may take this many times as long as other tasks. */
enum { TASKS_A_PART = 8 };

int threads_for(double nanoseconds)
{
    if (nanoseconds < 2 * NANOSECONDS_A_THREAD)
        return 1;
    return (int)fmin(available_threads(), nanoseconds / NANOSECONDS_A_THREAD);
}

static void run_watched(queue *q, void (*run)(int, int64_t, task_body *, const void *), int threads, int64_t count,
                        task_body *body, const void *data)
{
    if (!queue_ok(q))
        return;
    watch w;
    begin_watch(&w, q);
    run(threads, count, body, data);
    end_watch(&w);
}

void run_watched_tasks(queue *q, int threads, int64_t count, task_body *body, const void *data)
{
    run_watched(q, run_tasks, threads, count, body, data);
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

static void run_piece(const void *job, int64_t task, int thread)
{
    const tiling *t = job;
    piece p = nth_piece(t->whole, t->step, task);
    p.workspace = workspace_of(t->spaces, thread);
    t->work.body(t->job, p);
}

/* Where each piece reads shared operands again, members are cut only into a piece a thread, or two for squares. */
static piece shared_piece(piece whole, cut how, int64_t threads)
{
    piece step = whole;
    if (threads == 1)
        return step;
    step.count = divide_up(whole.count, threads * PIECES_A_THREAD);
    if (how == CUT_SEPARATE_COLUMNS) {
        step.cols = divide_up(whole.cols, divide_up(threads * PIECES_A_THREAD, whole.count));
        return step;
    }
    int64_t parts = divide_up(how == CUT_SQUARES ? 2 * threads : threads, whole.count), across = parts;
    if (how == CUT_NOWHERE || parts == 1)
        return step;
    if (how == CUT_SQUARES) {
        while (across > 1 && whole.cols / across * parts < whole.rows * across)
            across /= 2;
    }
    step.cols = round_up(divide_up(whole.cols, across), COLUMN_STEP);
    if (how == CUT_COLUMNS_THEN_ROWS || how == CUT_SQUARES)
        step.rows = round_up(divide_up(whole.rows, larger(1, parts / divide_up(whole.cols, step.cols))), ROW_STEP);
    return step;
}

/* Cuts `step` down until it is short enough for a task, as far as the work allows. */
static piece short_piece(piece step, piece_work work)
{
    int64_t entries = (int64_t)(MAX_TASK_NANOSECONDS / fmax(work.nanoseconds_an_entry, 0.01));
    step.count = smaller(step.count, larger(1, entries / (step.rows * step.cols)));
    if (work.cut == CUT_NOWHERE || work.cut == CUT_WIDE_COLUMNS || work.cut == CUT_SQUARES)
        return step;
    entries *= TASKS_A_PART;
    step.cols = smaller(step.cols, round_up(entries / step.rows + 1, COLUMN_STEP));
    if (work.cut == CUT_COLUMNS_THEN_ROWS && step.rows * step.cols > 2 * entries)
        step.rows = round_up(entries / step.cols + 1, ROW_STEP);
    return step;
}

void run_pieces(queue *q, view shape, piece_work work, const void *job)
{
    double nanoseconds = (double)(shape.rows * shape.cols * shape.count) * work.nanoseconds_an_entry;
    int threads = shape.count > 1 || work.cut != CUT_NOWHERE ? threads_for(nanoseconds) : 1;
    int mark = scratch_mark(q);
    workspaces spaces = take_workspaces(q, threads, work.workspace_bytes);
    piece whole = {0, 0, 0, shape.rows, shape.cols, shape.count, spaces.memory};
    if (nanoseconds >= MIN_WATCHED_NANOSECONDS) {
        tiling t = {whole, short_piece(shared_piece(whole, work.cut, threads), work), work, job, spaces};
        run_watched(q, run_independent_tasks, threads, piece_count(whole, t.step), run_piece, &t);
    } else if (queue_ok(q)) {
        work.body(job, whole);
    }
    scratch_release(q, mark);
}
