/* The split product's scratch memory, and the pieces in which it works when that would be too much. */
#include "cuda/gemm/multiply_split.h"

#include "cuda/gemm/plan.h"
#include "cuda/runtime/stream.h"

/* This limit allows for two operands of 16384 x 16384. */
static const size_t MAX_SCRATCH_BYTES = (size_t)2080 << 20;

enum { MIN_PIECE = 512 };

typedef struct extent {
    int64_t count, rows, cols, depth;
} extent;

int split_min_depth(const launch_target *target)
{
    return target_has(target, SPLIT_WGMMA_NEEDS) ? 96 : target_has(target, GPU_HALF_MMA_K16) ? 128 : 160;
}

bool split_applies(const launch_target *target, int type, int64_t depth, bool strict)
{
    return target_has(target, SPLIT_PRODUCT_NEEDS) && !strict && is_single(type) && depth >= split_min_depth(target);
}

cudaError_t launch_split_product(const launch_target *target, const product *p, const split_space *space,
                                 schedule_plan scheduling)
{
    return target_has(target, SPLIT_WGMMA_NEEDS) ? launch_split_wgmma(target, p, space, scheduling)
                                                 : launch_split_mma(target, p, space);
}

cudaError_t launch_split_redo(const launch_target *target, const product *p, const split_space *space)
{
    bool by_mma = target_has(target, MMA_PIPELINE_NEEDS) && prefers_fp64_mma(target, p->c.type);
    return (by_mma ? launch_split_redo_mma : launch_split_redo_plain)(target, p, space);
}

static product piece_of(product p, extent first, extent size)
{
    int64_t count = smaller(size.count, p.c.count - first.count), rows = smaller(size.rows, p.c.rows - first.rows);
    int64_t cols = smaller(size.cols, p.c.cols - first.cols), depth = smaller(size.depth, p.a.cols - first.depth);
    if (first.count + count < p.c.count)
        p.shortfall = 0;
    if (first.depth > 0)
        p.beta = real_scalar(1);
    p.c = block(members(p.c, first.count, count), first.rows, first.cols, rows, cols);
    p.a = block(members(p.a, first.count, count), first.rows, first.depth, rows, depth);
    p.b = block(members(p.b, first.count, count), first.depth, first.cols, depth, cols);
    return p;
}

/* Halves the count, or else the longest side. Returns false if the pieces would be too small to pay. */
static bool halve(extent *size, bool keep_depth)
{
    if (size->count > 1) {
        size->count = divide_up(size->count, 2);
        return true;
    }
    int64_t *longest = size->rows > size->cols ? &size->rows : &size->cols;
    if (!keep_depth && size->depth >= *longest)
        longest = &size->depth;
    if (*longest <= MIN_PIECE)
        return false;
    *longest = round_up(divide_up(*longest, 2), SPLIT_LINES);
    return true;
}

/* Shrinks `size` until there is memory for a piece of it. */
static void *find_scratch(queue *q, product p, extent *size)
{
    size_t max_bytes = q->product_bytes && q->product_bytes < MAX_SCRATCH_BYTES ? q->product_bytes : MAX_SCRATCH_BYTES;
    do {
        product first = piece_of(p, (extent){0}, *size);
        size_t bytes = split_space_in(NULL, &first).bytes;
        void *memory = bytes <= max_bytes && size->depth <= SPLIT_MAX_DEPTH ? scratch_try(q, bytes) : NULL;
        if (memory)
            return memory;
    } while (halve(size, p.shortfall > 0));
    return NULL;
}

static void multiply_piece(queue *q, product p, void *memory)
{
    const launch_target *target = cuda_target(q);
    split_space space = split_space_in(memory, &p);
    schedule_plan scheduling = plan_schedule(q, p, (product_plan){METHOD_SPLIT, TILE_LARGE, 1});
    if (cuda_check(q, launch_split_planes(target, &p, &space), "splitting the operands of a product") &&
        cuda_check(q, launch_split_product(target, &p, &space, scheduling), "multiplying"))
        cuda_check(q, launch_split_redo(target, &p, &space), "redoing parts of a product");
}

bool multiply_split(queue *q, product p)
{
    int mark = scratch_mark(q);
    extent size = {p.c.count, p.c.rows, p.c.cols, p.a.cols}, first;
    void *memory = find_scratch(q, p, &size);
    if (!memory)
        return false;
    for (first.count = 0; first.count < p.c.count; first.count += size.count)
        for (first.cols = 0; first.cols < p.c.cols; first.cols += size.cols)
            for (first.rows = 0; first.rows < p.c.rows; first.rows += size.rows)
                for (first.depth = 0; first.depth < p.a.cols && queue_ok(q); first.depth += size.depth)
                    multiply_piece(q, piece_of(p, first, size), memory);
    scratch_release(q, mark);
    return true;
}
