/* Each chunk of rows is reduced to a triangle while the next one is uploaded, and that is merged with the R so far. */
#include "streaming/row_chunks.h"

#include "algorithms/qr/qr.h"

enum {
    MAX_CHUNK_BYTES = 256 << 20,
    /* Two chunks are on their way. Reducing one takes a copy of it, and a narrow one as much again for its reflectors.
     */
    CHUNKS_IN_BUDGET = 8,
    MIN_CHUNK_SQUARES = 4,
    SPARE_BYTES = 32 << 10
};

int64_t chunk_rows(const transfer_pipeline *transfers, int type, int64_t cols)
{
    size_t each = transfers->budget > SPARE_BYTES ? (transfers->budget - SPARE_BYTES) / CHUNKS_IN_BUDGET : 0;
    int64_t row_bytes = padded(shaped(type, 2, cols, 1, true)).row_stride * entry_bytes(type);
    int64_t rows = (int64_t)(each < MAX_CHUNK_BYTES ? each : MAX_CHUNK_BYTES) / row_bytes;
    return rows >= MIN_CHUNK_SQUARES * cols ? rows : 0;
}

/* Puts the R of [A B] into a square, with zeros below it. */
static void reduce_into(queue *gpu, view r, view a, view b)
{
    int mark = scratch_mark(gpu);
    view both = scratch_view(gpu, padded(shaped(r.type, larger(a.rows, r.rows), r.cols, 1, runs_along_rows(a))));
    copy(gpu, block(both, 0, 0, a.rows, a.cols), a);
    copy(gpu, block(both, 0, a.cols, a.rows, b.cols), b);
    fill(gpu, row_range(both, a.rows, both.rows), 0);
    view reduced = triangulate(gpu, both, col_range(both, 0, 0));
    copy_lower(gpu, transposed(r), transposed(row_range(reduced, 0, r.rows)), UPPER_ZEROS);
    scratch_release(gpu, mark);
}

static view uploaded(transfer_pipeline *transfers, void *buffer, view host, step_number after)
{
    view there = in_device_buffer(transfers, buffer, host);
    if (!is_empty(host))
        upload(transfers, there, host, after);
    there.flags = host.flags;
    return there;
}

void triangulate_by_chunks(transfer_pipeline *transfers, view r, view a, view b)
{
    queue *gpu = transfers->gpu;
    int mark = scratch_mark(gpu);
    int64_t height = smaller(chunk_rows(transfers, r.type, r.cols), a.rows);
    void *buffers[2][2];
    step_number read_until[2] = {0, 0};
    for (int i = 0; i < 4; i++)
        buffers[i / 2][i % 2] = scratch_take(gpu, buffer_bytes(r.type, height, i % 2 ? b.cols : a.cols));
    view pair = scratch_view(gpu, shaped(r.type, 2 * r.rows, r.cols, 1, false));
    halves merged = split_rows(pair, r.rows);

    open_transfers(transfers);
    for (int64_t first = 0, set = 0; first < a.rows && queue_ok(gpu); first += height, set = 1 - set) {
        int64_t end = smaller(first + height, a.rows);
        view of_a = uploaded(transfers, buffers[set][0], row_range(a, first, end), read_until[set]);
        view of_b = uploaded(transfers, buffers[set][1], row_range(b, first, end), read_until[set]);
        begin_step(transfers);
        reduce_into(gpu, first == 0 ? merged.top : merged.bottom, of_a, of_b);
        if (first > 0)
            reduce_into(gpu, merged.top, pair, col_range(pair, 0, 0));
        read_until[set] = end_step(transfers);
    }
    download(transfers, r, merged.top);
    close_transfers(transfers);
    scratch_release(gpu, mark);
}
