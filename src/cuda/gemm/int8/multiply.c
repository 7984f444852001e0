/* The int8 product's time, its scratch memory, and the pieces in which it works when that would be too much.
 *
 * A part is some members, depth, rows and columns that the guard judges together. It is cut into pieces by rows and
 * columns, which changes no bit of the result. */
#include "cuda/gemm/int8/multiply.h"

#include "cuda/gemm/parts.h"
#include "cuda/gemm/plan.h"
#include "cuda/runtime/stream.h"

#include <math.h>

enum {
    TILE_START = 256, /* what a tile's start and end cost, as so much more depth */
    KERNELS = 6,
    MIN_CUT_DEPTH = 512,
    SPARE_MODULI = 2, /* for data of wider range, where the plain arithmetic is fast too */
    ALIGNMENT = 256,
    /* A product takes at most this share of the card, and of that the three streams have so many sixteenths. */
    CARD_SHARE = 6,
    MAX_MEGABYTES = 4096
};
static const int STREAM_SHARES[STREAM_COUNT] = {[STREAM_MAIN] = 13, [STREAM_SOON] = 2, [STREAM_URGENT] = 1};

/* The microseconds for which the small kernels wait on their own loads. */
static const double LATENCY = 10;

typedef struct cutting {
    extent part;
    int64_t rows, cols; /* of a piece */
} cutting;

static int usual_planes(int type)
{
    return int8_usual_moduli(type) * planes_per_modulus(type);
}

static double byte_rate(const launch_target *target)
{
    return target_has(target, INT8_WGMMA_NEEDS) ? target->rates.int8_wgmma : target->rates.int8_mma;
}

double int8_kernel_rate(const launch_target *target, int type)
{
    return byte_rate(target) / usual_planes(type);
}

/* The microseconds of one plane of so many of the kernel's tiles. */
static double plane_time(const launch_target *target, double tiles_on_each, int64_t depth)
{
    return tiles_on_each * 2 * INT8_LINES * INT8_LINES * (double)(round_up(depth, INT8_STEP) + TILE_START) /
           byte_rate(target);
}

double int8_time(const launch_target *target, product p)
{
    double share = share_of(p.triangle, p.c), planes = usual_planes(p.c.type), entry = (double)entry_bytes(p.c.type);
    double tiles = share * (double)(divide_up(p.c.rows, INT8_LINES) * divide_up(p.c.cols, 2L * INT8_LINES) * p.c.count);
    double operands = (double)((p.c.rows + p.c.cols) * round_up(p.a.cols, INT8_STEP) * p.c.count);
    double sums = share * (double)p.c.rows * (double)p.c.cols * (double)p.c.count, memory = target->rates.memory_bytes;
    double multiplying = fmax(plane_time(target, ceil(tiles * planes / target->multiprocessors), p.a.cols),
                              planes * (operands + sums) / memory);
    double around = operands * (2 * entry + planes) + sums * (planes + entry * (scalar_equals(p.beta, 0) ? 1 : 2));
    return multiplying + around / memory + (KERNELS - 1) * target->rates.launch_time + LATENCY;
}

/* ---- Scratch memory ---- */

static void *take(void *memory, size_t *used, int64_t bytes)
{
    void *taken = memory ? (char *)memory + *used : NULL;
    *used += (size_t)round_up(bytes, ALIGNMENT);
    return taken;
}

/* Divides `memory` among the job's parts, and returns how much they take. With NULL, only that is of use. */
static size_t lay_out(int8_job *job, cutting cut, void *memory)
{
    int64_t planes = (int64_t)job->max_moduli * planes_per_modulus(job->p.c.type), count = cut.part.count;
    const int64_t lines[] = {cut.part.rows, cut.part.cols}, in_piece[] = {cut.rows, cut.cols};
    size_t used = 0;
    job->decisions = take(memory, &used, count * (int64_t)sizeof(int8_decision));
    job->undone.words = take(memory, &used,
                             count * divide_up(lines[0], INT8_GUARD_SIDE) * divide_up(lines[1], INT8_GUARD_SIDE) *
                                 (INT8_GUARD_SIDE / 8));
    for (int side = 0; side < 2; side++) {
        int8_operand *x = &job->operands[side];
        int64_t strips = count * divide_up(lines[side], INT8_STRIP);
        x->norms = take(memory, &used, strips * INT8_STRIP * (int64_t)sizeof(int32_t));
        x->facts = take(memory, &used, strips * INT8_FACTS * (int64_t)sizeof(int32_t));
        x->planes = take(memory, &used,
                         count * planes * round_up(in_piece[side], INT8_LINES) * round_up(cut.part.depth, INT8_STEP));
    }
    job->sums =
        take(memory, &used, count * planes * round_up(cut.rows, INT8_LINES) * round_up(cut.cols, 2L * INT8_LINES));
    return used;
}

/* The side of pieces that cut `whole` into so many, on the borders of the guard's tiles. */
static int64_t side_for(int64_t whole, int64_t pieces)
{
    return smaller(whole, round_up(divide_up(whole, pieces), INT8_GUARD_SIDE));
}

/* The next smaller side that cuts `whole` evenly, or the same one if there is none. */
static int64_t smaller_side(int64_t whole, int64_t side)
{
    return side <= INT8_GUARD_SIDE
               ? side
               : side_for(whole, divide_up(whole, round_up(side, INT8_GUARD_SIDE) - INT8_GUARD_SIDE));
}

/* Shrinks the cutting a little, or returns false. A's residues are kept for a whole row of pieces while B's are made
 * again, so pieces are tall. Cutting the depth repeats the rebuild, so that comes when pieces are much deeper than
 * tall. */
static bool shrink(cutting *cut)
{
    if (cut->part.count > 1)
        cut->part.count = divide_up(cut->part.count, 2);
    else if (cut->cols > INT8_GUARD_SIDE && 4 * cut->cols > cut->rows)
        cut->cols = smaller_side(cut->part.cols, cut->cols);
    else if (cut->part.depth > larger(MIN_CUT_DEPTH, 4 * cut->rows))
        cut->part.depth = round_up(divide_up(cut->part.depth, 2), INT8_STEP);
    else if (cut->rows > INT8_GUARD_SIDE)
        cut->rows = smaller_side(cut->part.rows, cut->rows), cut->cols = cut->part.cols;
    else if (cut->part.depth > INT8_STEP)
        cut->part.depth = round_up(divide_up(cut->part.depth, 2), INT8_STEP);
    else
        return false;
    return true;
}

static cutting largest_cutting(product p)
{
    extent part = {p.c.count, side_for(p.c.rows, divide_up(p.c.rows, INT8_MAX_SIDE)),
                   side_for(p.c.cols, divide_up(p.c.cols, INT8_MAX_SIDE)),
                   divide_up(p.a.cols, divide_up(p.a.cols, INT8_MAX_DEPTH))};
    return (cutting){part, part.rows, part.cols};
}

static double time_in_pieces(const launch_target *target, product p, cutting cut)
{
    product piece = part_of_product(p, (extent){0}, (extent){cut.part.count, cut.rows, cut.cols, cut.part.depth});
    piece.triangle.sign = 0;
    return share_of(p.triangle, p.c) * int8_time(target, piece) * ((double)p.c.count / (double)cut.part.count) *
           ((double)p.c.rows / (double)cut.rows) * ((double)p.c.cols / (double)cut.cols) *
           ((double)p.a.cols / (double)cut.part.depth);
}

static size_t max_scratch_bytes(queue *q)
{
    int64_t megabytes = smaller(MAX_MEGABYTES, cuda_target(q)->memory_megabytes / CARD_SHARE);
    size_t bytes = (size_t)(megabytes << 20) / 16 * (size_t)STREAM_SHARES[q->stream];
    return q->scratch.limit && q->scratch.limit < bytes ? q->scratch.limit : bytes;
}

/* Finds the largest pieces that there is memory for, and lays the job out for them. */
static bool find_scratch(queue *q, int8_job *job, cutting *cut, double time_to_beat)
{
    size_t most = max_scratch_bytes(q), budget = most;
    do {
        size_t bytes = lay_out(job, *cut, NULL);
        if (bytes > budget)
            continue;
        /* The estimate counts A's residues anew for each piece, so it is given some room. */
        if (time_in_pieces(cuda_target(q), job->p, *cut) > 1.25 * time_to_beat)
            return false;
        void *memory = scratch_for_product(q, bytes, most);
        if (memory)
            return lay_out(job, *cut, memory) > 0;
        budget = bytes / 3 * 2;
    } while (shrink(cut));
    return false;
}

/* ---- The work ---- */

static void multiply_piece(queue *q, const int8_job *job, unsigned new_operands)
{
    const launch_target *target = cuda_target(q);
    int64_t tiles = divide_up(job->operands[0].count, INT8_LINES) * divide_up(job->operands[1].count, 2L * INT8_LINES);
    int64_t max_run = max_run_for(q, tiles * job->p.c.count * usual_planes(job->p.c.type));
    if (new_operands && !cuda_check(q, launch_int8_residues(target, job, new_operands), "taking residues"))
        return;
    cudaError_t error =
        target_has(target, INT8_WGMMA_NEEDS) ? launch_int8_wgmma(target, job, max_run) : launch_int8_mma(target, job);
    if (cuda_check(q, error, "multiplying"))
        cuda_check(q, launch_int8_rebuild(target, job), "rebuilding a product");
}

static void multiply_pieces(queue *q, int8_job job, cutting cut)
{
    int8_operand *a = &job.operands[0], *b = &job.operands[1];
    int64_t b_held = -1;
    for (a->first = 0; a->first < job.p.c.rows; a->first += cut.rows) {
        unsigned new_a = 1;
        a->count = smaller(cut.rows, job.p.c.rows - a->first);
        for (b->first = 0; b->first < job.p.c.cols && queue_ok(q); b->first += cut.cols) {
            b->count = smaller(cut.cols, job.p.c.cols - b->first);
            if (!touches(job.p.triangle, a->first, b->first, a->count, b->count))
                continue;
            multiply_piece(q, &job, new_a | (b_held != b->first ? 2 : 0));
            new_a = 0, b_held = b->first;
        }
    }
}

/* Tells the guard what its choices cost. */
static void set_costs(queue *q, int8_job *job, double native_time)
{
    const launch_target *target = cuda_target(q);
    product p = job->p;
    double tiles = (double)(job->undone.down * job->undone.across) * share_of(p.triangle, p.c);
    double entries = (double)((p.c.rows + p.c.cols) * p.a.cols), planes = planes_per_modulus(p.c.type);
    double unit = planes * (plane_time(target, 2.0 / target->multiprocessors, p.a.cols) +
                            INT8_GUARD_SIDE * INT8_GUARD_SIDE / target->rates.memory_bytes);
    job->modulus_cost = (float)(planes * entries / target->rates.memory_bytes / unit);
    /* The plan has chosen this product for dense data, so a rough cost must not talk the guard out of that. */
    double usual = (int8_usual_moduli(p.c.type) + 1) * (1 + job->modulus_cost / tiles);
    job->native_tile_cost = (float)fmax(native_time / (double)p.c.count / tiles / unit, usual);
}

static void multiply_part(queue *q, int8_job job, cutting cut, double native_time)
{
    const launch_target *target = cuda_target(q);
    product p = job.p;
    job.operands[0].lines = p.a;
    job.operands[1].lines = transposed(p.b);
    job.undone = (undone_tiles){job.undone.words, INT8_GUARD_SIDE, divide_up(p.c.rows, INT8_GUARD_SIDE),
                                divide_up(p.c.cols, INT8_GUARD_SIDE)};
    job.has_whole_fallback = plan_product(q, p, false).method == METHOD_TMA;
    set_costs(q, &job, native_time);
    if (!cuda_check(q, launch_int8_facts(target, &job), "looking at the operands of a product") ||
        !cuda_check(q, launch_int8_guard(target, &job), "guarding a product"))
        return;
    multiply_pieces(q, job, cut);
    if (queue_ok(q))
        cuda_check(q, launch_partial_product(target, &p, job.undone), "redoing parts of a product");
    /* The TMA product can't leave tiles out, but is faster where the guard has rejected them all. */
    if (job.has_whole_fallback && queue_ok(q))
        cuda_check(q,
                   launch_tma_product(target, &p, plan_schedule(q, p, (product_plan){METHOD_TMA, TILE_HUGE, 1}), NULL,
                                      &job.decisions->is_all_native),
                   "redoing a product");
}

static double multiply_adds(product p)
{
    return share_of(p.triangle, p.c) * (double)p.c.count * (double)p.c.rows * (double)p.c.cols * (double)p.a.cols;
}

static const int8_decision *multiply_within(queue *q, product p, bool at_any_cost)
{
    const launch_target *target = cuda_target(q);
    int type = p.c.type, limit = int8_moduli_limit(type);
    double native_time = time_of_plan(q, p, plan_product(q, p, false));
    bool native_is_slow = native_time > 2 * int8_time(target, p) || at_any_cost;
    int8_job job = {.p = p,
                    .max_moduli = native_is_slow ? limit : int8_usual_moduli(type) + SPARE_MODULI,
                    .line_bytes = target_has(target, INT8_WGMMA_NEEDS) ? INT8_STEP : INT8_STEP / 2};
    cutting cut = largest_cutting(p);
    native_time = at_any_cost ? 1e12 : native_time;
    if (!find_scratch(q, &job, &cut, native_time))
        return NULL;
    extent size = cut.part, first = {0};
    do {
        job.p = part_of_product(p, first, size);
        if (touches(job.p.triangle, 0, 0, job.p.c.rows, job.p.c.cols))
            multiply_part(q, job, cut, native_time * multiply_adds(job.p) / multiply_adds(p));
    } while (queue_ok(q) && next_part(p, &first, size));
    return job.decisions;
}

bool multiply_int8(queue *q, product p)
{
    return multiply_within(q, p, false) != NULL;
}

const int8_decision *multiply_int8_at_any_cost(queue *q, product p)
{
    return multiply_within(q, p, true);
}
