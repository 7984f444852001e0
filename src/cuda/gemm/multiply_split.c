/* The split product's scratch memory, and the pieces in which it works when that would be too much. */
#include "cuda/gemm/multiply_split.h"

#include "cuda/gemm/parts.h"
#include "cuda/gemm/plan.h"
#include "cuda/runtime/stream.h"

/* This limit allows for two operands of 16384 x 16384. */
static const size_t MAX_SCRATCH_BYTES = (size_t)2080 << 20;

enum { MIN_PIECE = 512 };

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
        product first = part_of_product(p, (extent){0}, *size);
        size_t bytes = split_space_in(NULL, &first).bytes;
        void *memory =
            bytes <= max_bytes && size->depth <= SPLIT_MAX_DEPTH ? scratch_for_product(q, bytes, max_bytes) : NULL;
        if (memory)
            return memory;
    } while (halve(size, p.shortfall > 0));
    return NULL;
}

static void multiply_piece(queue *q, product p, void *memory)
{
    const launch_target *target = cuda_target(q);
    if (!touches(p.triangle, 0, 0, p.c.rows, p.c.cols))
        return;
    split_space space = split_space_in(memory, &p);
    schedule_plan scheduling = plan_schedule(q, p, (product_plan){METHOD_SPLIT, TILE_LARGE, 1});
    if (cuda_check(q, launch_split_planes(target, &p, &space), "splitting the operands of a product") &&
        cuda_check(q, launch_split_product(target, &p, &space, scheduling), "multiplying"))
        cuda_check(q, launch_partial_product(target, &p, space.undone), "redoing parts of a product");
}

/* As in a Gram product. Members of different lengths would be stored at different distances. */
static bool has_same_lines(product p)
{
    view a = p.a, b = transposed(p.b);
    if (a.count == 1)
        a.rows = b.rows = smaller(a.rows, b.rows);
    return same_entries(a, b) && is_conjugated(a) == is_conjugated(b);
}

bool multiply_split(queue *q, product p)
{
    p.shares_lines = has_same_lines(p);
    extent size = {p.c.count, p.c.rows, p.c.cols, p.a.cols}, first = {0};
    void *memory = find_scratch(q, p, &size);
    if (!memory)
        return false;
    do
        multiply_piece(q, part_of_product(p, first, size), memory);
    while (queue_ok(q) && next_part(p, &first, size));
    return true;
}
