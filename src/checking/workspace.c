#include "checking/workspace.h"

#include "backend/scratch_limits.h"
#include "checking/residual.h"
#include "checking/square.h"

enum { MIN_CHUNK_SIDE = 256, MIN_CHUNK_ENTRIES = 1 << 18, LARGE_CHUNK_ENTRIES = 1 << 24, MAX_HEIGHT_OVER_WIDTH = 8 };

/* How many columns a mixed solve takes at once. It has only a quarter of A's size to spare, but a few pages never
 * matter. */
static int64_t thrifty_width(int64_t n)
{
    return larger(n / 64, 4096 / n);
}

/* How many columns other solves take at once when memory is short. Each needs up to six doubles a row. */
static int64_t usual_width(int64_t n)
{
    return larger(larger(n / 16, MIN_CHUNK_SIDE), MIN_CHUNK_ENTRIES / n);
}

int64_t residual_panel_bytes(view x)
{
    view a = shaped(x.type, x.rows, x.rows, 1, false);
    return entry_bytes(double_type(x.type)) * larger(panel_shape_for(a, MIN_CHUNK_SIDE).batch_stride,
                                                     panel_shape_for(transposed(a), MIN_CHUNK_SIDE).batch_stride);
}

int64_t refinement_bytes(view x, settings s)
{
    int64_t n = larger(x.rows, 1), columns = smaller(x.cols, usual_width(n)) + 1;
    int64_t wide = entry_bytes(double_type(x.type));
    return columns * (n * (4 * wide + 2 * (int64_t)sizeof(double)) + 128 + (int64_t)sizeof(column_state)) +
           (columns > max_columns_by_passes(s) ? residual_panel_bytes(x) : 0);
}

/* One piece of memory that is handed out in parts. Without `start`, it only counts. */
typedef struct arena {
    char *start;
    int64_t used;
    int device;
} arena;

static view carve(arena *from, view shape)
{
    shape.device = from->device;
    shape.data = from->start ? from->start + from->used : NULL;
    from->used += round_up(shape.batch_stride * shape.count * entry_bytes(shape.type), SLOT_STEP);
    return shape;
}

static view lay_out(const queue *q, refine_task *r, view a, chunk_shape chunk, int factor_type, arena *from)
{
    view wide = shaped(double_type(a.type), a.rows, chunk.width, a.count, false), sizes = wide, steps = wide;
    sizes.type = CROUT_F64;
    steps.type = factor_type;
    r->scaled_b = carve(from, wide);
    r->solution = carve(from, wide);
    r->residual = carve(from, wide);
    r->size = carve(from, sizes);
    r->step = carve(from, padded(steps));
    r->states = carve(from, records_shape(sizeof(column_state), chunk.width, a.count));
    bool by_products = takes_products(q, a, wide);
    r->sized = by_products ? carve(from, sizes) : nothing();
    return by_products ? carve(from, panel_shape_for(a, chunk.height)) : nothing();
}

static size_t workspace_bytes(const queue *q, view a, chunk_shape chunk, int factor_type)
{
    arena counter = {0};
    (void)lay_out(q, &(refine_task){0}, a, chunk, factor_type, &counter);
    return (size_t)counter.used;
}

/* The solves must still find their own scratch memory afterwards. */
static bool has_room(queue *q, view a, chunk_shape chunk, int factor_type)
{
    int mark = scratch_mark(q);
    view copied = shaped(double_type(a.type), a.rows + SLOT_STEP, MAX_COPIED_SOLVE_COLUMNS, a.count, false);
    bool has =
        scratch_try(q, workspace_bytes(q, a, chunk, factor_type)) && scratch_try(q, (size_t)packed_bytes(copied));
    scratch_release(q, mark);
    return has;
}

chunk_shape choose_chunk(queue *q, view a, int64_t columns, int factor_type)
{
    if (!has_work(q, a))
        return (chunk_shape){1, 1};
    int64_t n = a.rows, thrifty = block_size(q, thrifty_width(n));
    if (factor_type != a.type)
        return (chunk_shape){thrifty, smaller(thrifty, MIN_CHUNK_SIDE)};
    chunk_shape usual = {block_size(q, usual_width(n)), block_size(q, MIN_CHUNK_SIDE)};
    if (columns <= MAX_RESIDUAL_COLUMNS || q->settings.shrunk_block)
        return usual;
    /* On the CPU, a chunk that is wider than A gains nothing for leaving the cache. */
    int64_t side = larger(n / 8, smaller(LARGE_CHUNK_ENTRIES / n / a.count, q->device == CROUT_CPU ? n : INT64_MAX));
    chunk_shape large = {smaller(columns, larger(side, usual.width)),
                         larger(smaller(side, MAX_HEIGHT_OVER_WIDTH * columns), usual.height)};
    bool is_larger = large.width > usual.width || smaller(large.height, n) > usual.height;
    return is_larger && has_room(q, a, large, factor_type) ? large : usual;
}

view take_workspace(queue *q, task *t, view a, int64_t height, int factor_type)
{
    chunk_shape chunk = {t->extent.cols, height};
    arena from = {scratch_take(q, workspace_bytes(q, a, chunk, factor_type)), 0, q->device};
    return lay_out(q, &t->refine, a, chunk, factor_type, &from);
}
