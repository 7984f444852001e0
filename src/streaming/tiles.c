#include "streaming/tiles.h"

#include "algorithms/product.h"

typedef struct buffer {
    void *memory;
    step_number read_until;
    download_number emptied_by;
} buffer;

typedef struct tiling {
    transfer_pipeline *transfers;
    tile_plan plan;
    scalar alpha, beta;
    buffer a[MAX_KEPT_PANELS], b[2], c[2];
    int64_t tiles, steps;
} tiling;

static void take_buffers(queue *gpu, buffer *buffers, int count, view whole, int64_t rows, int64_t cols)
{
    size_t each = buffer_bytes(whole.type, rows, cols);
    char *memory = whole.device == CROUT_CPU ? scratch_take(gpu, (size_t)count * each) : NULL;
    for (int i = 0; i < count && memory; i++)
        buffers[i].memory = memory + (size_t)i * each;
}

/* Returns a block's place on the GPU. A host block gets the buffer, and is uploaded if its entries are `wanted`. */
static view placed(transfer_pipeline *transfers, const buffer *place, view part, bool wanted)
{
    if (part.device != CROUT_CPU)
        return part;
    view on_gpu = in_device_buffer(transfers, place->memory, part);
    await_download(transfers, place->emptied_by);
    if (wanted)
        upload(transfers, on_gpu, part, place->read_until);
    return on_gpu;
}

static void multiply_tile(tiling *t, view c, view a, view b, bool a_is_there)
{
    transfer_pipeline *transfers = t->transfers;
    buffer *c_buffer = &t->c[t->tiles++ % t->plan.c_buffers];
    view tile = placed(transfers, c_buffer, c, !scalar_equals(t->beta, 0));
    for (int64_t first = 0; first < larger(a.cols, 1) && queue_ok(transfers->gpu); first += t->plan.depth, t->steps++) {
        int64_t end = smaller(first + t->plan.depth, a.cols);
        buffer *a_buffer = &t->a[t->steps % t->plan.a_buffers], *b_buffer = &t->b[t->steps % t->plan.b_buffers];
        view left = placed(transfers, a_buffer, col_range(a, first, end), !a_is_there);
        view right = placed(transfers, b_buffer, row_range(b, first, end), true);
        begin_step(transfers);
        multiply(transfers->gpu, tile, t->alpha, left, right, first == 0 ? t->beta : real_scalar(1));
        a_buffer->read_until = b_buffer->read_until = end_step(transfers);
    }
    if (c.device == CROUT_CPU)
        c_buffer->emptied_by = download(transfers, c, tile);
}

static void multiply_member(tiling *t, view c, view a, view b)
{
    for (int64_t top = 0; top < c.rows; top += t->plan.rows)
        for (int64_t left = 0; left < c.cols && queue_ok(t->transfers->gpu); left += t->plan.cols) {
            int64_t bottom = smaller(top + t->plan.rows, c.rows), right = smaller(left + t->plan.cols, c.cols);
            multiply_tile(t, block(c, top, left, bottom - top, right - left), row_range(a, top, bottom),
                          col_range(b, left, right), t->plan.keeps_a && left > 0);
        }
}

void multiply_by_tiles(transfer_pipeline *transfers, tile_plan plan, view c, scalar alpha, view a, view b, scalar beta)
{
    if (plan.is_transposed) {
        plan.is_transposed = false;
        multiply_by_tiles(transfers, plan, transposed(c), alpha, transposed(b), transposed(a), beta);
        return;
    }
    int mark = scratch_mark(transfers->gpu);
    tiling t = {.transfers = transfers, .plan = plan, .alpha = alpha, .beta = beta};
    take_buffers(transfers->gpu, t.a, plan.a_buffers, a, plan.rows, plan.depth);
    take_buffers(transfers->gpu, t.b, plan.b_buffers, b, plan.depth, plan.cols);
    take_buffers(transfers->gpu, t.c, plan.c_buffers, c, plan.rows, plan.cols);
    open_transfers(transfers);
    for (int64_t m = 0; m < c.count && queue_ok(transfers->gpu); m++)
        multiply_member(&t, members(c, m, 1), members(a, m, 1), members(b, m, 1));
    close_transfers(transfers);
    scratch_release(transfers->gpu, mark);
}
