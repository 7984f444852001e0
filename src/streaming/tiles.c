#include "streaming/tiles.h"

#include "algorithms/product.h"

typedef struct bay {
    void *memory;
    step_number read_until;
    download_number emptied_by;
} bay;

typedef struct tiling {
    gpu_link *link;
    tile_plan plan;
    scalar alpha, beta;
    bay a[MAX_KEPT_PANELS], b[2], c[2];
    int64_t tiles, steps;
} tiling;

static void take_bays(queue *gpu, bay *bays, int count, view whole, int64_t rows, int64_t cols)
{
    size_t each = bay_bytes(whole.type, rows, cols);
    char *memory = whole.device == CROUT_CPU ? scratch_take(gpu, (size_t)count * each) : NULL;
    for (int i = 0; i < count && memory; i++)
        bays[i].memory = memory + (size_t)i * each;
}

/* Where the GPU finds a block, which is sent there if its entries are `wanted`. */
static view placed(gpu_link *l, const bay *place, view part, bool wanted)
{
    if (part.device != CROUT_CPU)
        return part;
    view on_gpu = in_bay(l, place->memory, part);
    await_download(l, place->emptied_by);
    if (wanted)
        upload(l, on_gpu, part, place->read_until);
    return on_gpu;
}

static void multiply_tile(tiling *t, view c, view a, view b, bool a_is_there)
{
    gpu_link *l = t->link;
    bay *c_bay = &t->c[t->tiles++ % t->plan.c_bays];
    view tile = placed(l, c_bay, c, !scalar_equals(t->beta, 0));
    for (int64_t first = 0; first < larger(a.cols, 1) && queue_ok(l->gpu); first += t->plan.depth, t->steps++) {
        int64_t end = smaller(first + t->plan.depth, a.cols);
        bay *a_bay = &t->a[t->steps % t->plan.a_bays], *b_bay = &t->b[t->steps % t->plan.b_bays];
        view left = placed(l, a_bay, col_range(a, first, end), !a_is_there);
        view right = placed(l, b_bay, row_range(b, first, end), true);
        begin_step(l);
        multiply(l->gpu, tile, t->alpha, left, right, first == 0 ? t->beta : real_scalar(1));
        a_bay->read_until = b_bay->read_until = end_step(l);
    }
    if (c.device == CROUT_CPU)
        c_bay->emptied_by = download(l, c, tile);
}

static void multiply_member(tiling *t, view c, view a, view b)
{
    for (int64_t top = 0; top < c.rows; top += t->plan.rows)
        for (int64_t left = 0; left < c.cols && queue_ok(t->link->gpu); left += t->plan.cols) {
            int64_t bottom = smaller(top + t->plan.rows, c.rows), right = smaller(left + t->plan.cols, c.cols);
            multiply_tile(t, block(c, top, left, bottom - top, right - left), row_range(a, top, bottom),
                          col_range(b, left, right), t->plan.keeps_a && left > 0);
        }
}

void multiply_by_tiles(gpu_link *l, tile_plan plan, view c, scalar alpha, view a, view b, scalar beta)
{
    if (plan.turned) {
        plan.turned = false;
        multiply_by_tiles(l, plan, transposed(c), alpha, transposed(b), transposed(a), beta);
        return;
    }
    int mark = scratch_mark(l->gpu);
    tiling t = {.link = l, .plan = plan, .alpha = alpha, .beta = beta};
    take_bays(l->gpu, t.a, plan.a_bays, a, plan.rows, plan.depth);
    take_bays(l->gpu, t.b, plan.b_bays, b, plan.depth, plan.cols);
    take_bays(l->gpu, t.c, plan.c_bays, c, plan.rows, plan.cols);
    link_open(l);
    for (int64_t m = 0; m < c.count && queue_ok(l->gpu); m++)
        multiply_member(&t, members(c, m, 1), members(a, m, 1), members(b, m, 1));
    link_close(l);
    scratch_release(l->gpu, mark);
}
