/* A search over the ways to cut a product's three sides. The one with the least estimated time that fits wins. */
#include "streaming/tile_plan.h"

#include "streaming/transfers.h"

#include <math.h>

enum {
    MIN_SIDE = 32,
    KERNEL_TILE = 128,
    START_DEPTH = 64, /* reading and writing a tile of C costs as much as this much more depth */
    IDLE_ENTRIES =
        1 << 20 /* entries of C in half a wave of the kernel's tiles, which is what the last wave leaves idle */
};

static const double STEP_SECONDS = 30e-6;
/* A product reads its panels, and may write them and read them again in another form. */
static const double PANEL_PASSES = 2.7;

typedef struct search {
    int type;
    int64_t rows, cols, depth;
    bool reads_c;
    settings settings;
    const device_speeds *gpu;
    size_t budget;
    tile_plan best;
} search;

static int64_t tile_count(int64_t whole, int64_t side)
{
    return larger(1, divide_up(whole, side));
}

static int64_t step_count(const search *s, tile_plan p)
{
    return tile_count(s->rows, p.rows) * tile_count(s->cols, p.cols) * tile_count(s->depth, p.depth);
}

/* The next shorter side that cuts `whole` about evenly, or 0. */
static int64_t shorter_side(const search *s, int64_t whole, int64_t side)
{
    int64_t least = s->settings.shrunk_block ? s->settings.shrunk_block : MIN_SIDE;
    for (int64_t count = tile_count(whole, side); side > least;) {
        count += 1 + count / 3;
        int64_t even = divide_up(whole, count), next = round_up(even, even > 4L * KERNEL_TILE ? KERNEL_TILE : least);
        if (next < side)
            return next;
    }
    return 0;
}

static double seconds_of(const search *s, tile_plan p)
{
    double down = (double)tile_count(s->rows, p.rows), across = (double)tile_count(s->cols, p.cols);
    double panels = (double)tile_count(s->depth, p.depth), rows = (double)s->rows / down,
           cols = (double)s->cols / across;
    double entry = (double)entry_bytes(s->type), depth = (double)s->depth, entry_seconds = entry / s->gpu->link_bytes;
    /* The seconds that one tile takes: to transfer its parts of A, B and C, and to compute. */
    double a = rows * depth * entry_seconds, b = depth * cols * entry_seconds, c = rows * cols * entry_seconds;
    double work = multiply_add_cost(s->type) * (rows * cols + IDLE_ENTRIES) * (depth + panels * START_DEPTH) /
                      rate_for(s->gpu->products, s->type) +
                  (rows + cols) * depth * entry * PANEL_PASSES / s->gpu->memory_bytes;
    double c_up = s->reads_c ? c : 0;
    double first = fmax(a + b + c_up, work), later = fmax(fmax((p.keeps_a ? 0 : a) + b + c_up, work), c);
    double unhidden = fmin(a + b, work) / panels + fmin(c_up, work) + c;
    return down * (first + (across - 1) * later) + unhidden + (double)step_count(s, p) * STEP_SECONDS;
}

static void consider(search *s, tile_plan p)
{
    int64_t steps = step_count(s, p), panels = tile_count(s->depth, p.depth);
    if (p.keeps_a && (panels > MAX_KEPT_PANELS || p.cols >= s->cols))
        return;
    p.a_buffers = (int)(p.keeps_a ? panels : smaller(2, steps));
    p.b_buffers = (int)smaller(2, steps);
    p.c_buffers = (int)smaller(2, steps / panels);
    /* The split product is so much faster that space is left for its copies of both panels. */
    size_t copies = is_single(s->type) && !s->settings.strict && smaller(p.rows, p.cols) > 4L * KERNEL_TILE;
    p.bytes = ((size_t)p.a_buffers + copies) * buffer_bytes(s->type, p.rows, p.depth) +
              ((size_t)p.b_buffers + copies) * buffer_bytes(s->type, p.depth, p.cols) +
              (size_t)p.c_buffers * buffer_bytes(s->type, p.rows, p.cols);
    p.seconds = p.bytes <= s->budget ? seconds_of(s, p) : INFINITY;
    if (p.seconds < s->best.seconds || (isinf(s->best.seconds) && p.bytes < s->best.bytes))
        s->best = p;
}

tile_plan plan_tiles(view c, int64_t depth, bool reads_c, settings chosen, const device_speeds *gpu, size_t budget)
{
    /* Only A's panels can be kept, so the product is transposed if that makes A the smaller operand. */
    tile_plan p = {.is_transposed = c.rows > c.cols};
    search s = {c.type,
                smaller(c.rows, c.cols),
                larger(c.rows, c.cols),
                depth,
                reads_c,
                chosen,
                gpu,
                budget_for_buffers(gpu, c.type, budget),
                .best = {.bytes = SIZE_MAX, .seconds = INFINITY}};
    for (p.rows = larger(1, s.rows); p.rows > 0; p.rows = shorter_side(&s, s.rows, p.rows))
        for (p.cols = larger(1, s.cols); p.cols > 0; p.cols = shorter_side(&s, s.cols, p.cols))
            for (p.depth = larger(1, depth); p.depth > 0 && (double)step_count(&s, p) * STEP_SECONDS < s.best.seconds;
                 p.depth = shorter_side(&s, depth, p.depth))
                for (int keeps = 0; keeps < 2; keeps++) {
                    p.keeps_a = keeps;
                    consider(&s, p);
                }
    return s.best;
}
