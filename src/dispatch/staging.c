/* Choosing how host operands reach the GPU. */
#include "dispatch/staging.h"

#include "backend/listener.h"
#include "dispatch/cost_model.h"
#include "streaming/host_queue.h"
#include "streaming/tiles.h"

enum {
    MAX_PACKED_BYTES = 1 << 20,
    SURELY_FREE_BYTES = 64 << 20,      /* for a job up to this size, asking the driver isn't worth its time */
    DRIVER_BYTES = 128 << 20,          /* left free for the driver to load kernels, and to round allocations up */
    MIN_FREE_BYTES = DRIVER_BYTES / 2, /* with less, the driver may fail to load a kernel in the middle of a job */
    MIN_STREAMED_SIDE = 256            /* the CPU does a thinner product in less time than its transfers take */
};

static size_t smaller_size(size_t a, size_t b)
{
    return a < b ? a : b;
}

static bool is_all_on_host(const job *j)
{
    for (int i = 0; i < j->operand_count; i++)
        if (j->operands[i].view.device != CROUT_CPU)
            return false;
    return true;
}

static int64_t depth_of_product(const job *j)
{
    return scalar_equals(j->alpha, 0) ? 0 : j->operands[0].view.cols;
}

static tile_plan plan_job_tiles(const job *j, settings s, const device_speeds *gpu, size_t budget)
{
    return plan_tiles(j->operands[2].view, depth_of_product(j), !scalar_equals(j->beta, 0), s, gpu, budget);
}

/* The smallest budget for a job whose members don't fit the GPU one by one, or SIZE_MAX if it can't be streamed. */
static size_t min_streaming_budget(const job *j, settings s)
{
    view a = j->operands[0].view;
    if (j->operation->streaming == STREAMED_BY_TILES)
        return plan_job_tiles(j, s, &H100_SPEEDS, 0).bytes;
    bool streams = is_all_on_host(j) && j->operation->streaming != NEVER_STREAMED;
    int64_t rows = j->operation->streaming == STREAMED_BY_ROWS ? larger(1, smaller(a.rows, a.cols)) : a.rows;
    return streams ? min_host_queue_budget(a.type, rows, s) : SIZE_MAX;
}

static size_t min_budget(const job *j, settings s)
{
    return smaller_size(plan_pieces(j, s, 0).bytes, min_streaming_budget(j, s));
}

/* The bytes that the GPU has for this call. The driver is asked only if `wanted` may be too much. */
static size_t budget_on_device(const transfer_pipeline *transfers, size_t wanted)
{
    if (wanted <= SURELY_FREE_BYTES)
        return SIZE_MAX;
    size_t available = transfers->table->free_bytes(transfers->gpu) + transfers->gpu->scratch.held;
    return available - smaller_size(DRIVER_BYTES, available / 8);
}

static void set_budget(transfer_pipeline *transfers, const job *j, size_t whole)
{
    queue *gpu = transfers->gpu;
    size_t limit = gpu->scratch.limit ? gpu->scratch.limit : SIZE_MAX;
    if (gpu->settings.shrunk_block && limit == SIZE_MAX && is_all_on_host(j) && j->count > 0)
        limit = (size_t)larger((int64_t)whole / 4, (int64_t)min_budget(j, gpu->settings));
    transfers->budget = smaller_size(limit, budget_on_device(transfers, whole));
    /* Where memory is tight the scratch gets a limit, since only then is no slot larger than it has to be. */
    if (transfers->budget < whole + gpu->scratch.held)
        gpu->scratch.limit = transfers->budget;
    /* A CPU stands in for the GPU in tests, and its kernels take space of their own. */
    if (gpu->device == CROUT_CPU)
        gpu->scratch.limit = 0;
}

static bool is_nearly_full(const transfer_pipeline *transfers)
{
    if (transfers->table->free_bytes(transfers->gpu) >= MIN_FREE_BYTES)
        return false;
    scratch_trim(transfers->gpu);
    return transfers->table->free_bytes(transfers->gpu) < MIN_FREE_BYTES;
}

/* The GPU was chosen as if all its memory were free. A job that fails there can start again on the CPU, unless it has
 * overwritten its inputs, so such a job doesn't risk a nearly full card. */
static bool is_better_left_to_cpu(const transfer_pipeline *transfers, const job *j, size_t whole, size_t limit)
{
    bool is_short = transfers->budget < whole && transfers->budget != limit;
    if (is_short && (transfers->budget == 0 || seconds_saved_on_gpu(j, transfers->gpu->settings.check,
                                                                    &transfers->gpu->speeds, transfers->budget) <= 0))
        return true;
    return (is_short || works_in_place(j)) && is_nearly_full(transfers);
}

static void refuse(const transfer_pipeline *transfers, const job *j, size_t limit)
{
    size_t needed = min_budget(j, transfers->gpu->settings);
    if (transfers->budget == limit)
        queue_fail(transfers->gpu, CROUT_NO_MEMORY,
                   "the work needs %zu bytes of GPU memory, but the limit is set to %zu; raise it, or use the CPU",
                   needed, limit);
    else
        queue_fail(transfers->gpu, CROUT_NO_MEMORY,
                   "the work needs %zu bytes of GPU memory, but only %zu are free; use the CPU", needed,
                   transfers->budget);
}

/* Returns false if no tiles fit. */
static bool perform_by_tiles(transfer_pipeline *transfers, const job *j)
{
    tile_plan plan = plan_job_tiles(j, transfers->gpu->settings, &transfers->gpu->speeds, transfers->budget);
    view a = col_range(j->operands[0].view, 0, depth_of_product(j)), b = row_range(j->operands[1].view, 0, a.cols);
    if (plan.bytes <= transfers->budget)
        multiply_by_tiles(transfers, plan, j->operands[2].view, j->alpha, broadcast(a, j->count),
                          broadcast(b, j->count), j->beta);
    return plan.bytes <= transfers->budget;
}

/* A job that is nothing but thin solves still does them on the GPU, since that is where it was sent. */
static int64_t min_streamed_side(const job *j)
{
    enum { MIN_QR_BLOCK = 32, MAX_QR_BLOCKS = 32 }; /* QR's blocks are narrow, to save memory */
    int64_t rows = j->operands[0].view.rows, side = smaller(MIN_STREAMED_SIDE, rows / 4);
    if (j->operation->streaming == STREAMED_BY_ROWS)
        return smaller(side, larger(MIN_QR_BLOCK, rows / MAX_QR_BLOCKS));
    view x = result_of_job(j);
    return j->operation->streaming == STREAMED_EVEN_IF_THIN ? smaller(side, smaller(x.rows, x.cols)) : side;
}

static void perform_out_of_core(transfer_pipeline *transfers, const job *j, verdict_sink sink)
{
    /* Members go one by one if they can, so that the host needs memory for the factors of only one. */
    bool together = j->operation->cutting == NEVER_CUT || distinct_members(j->operands[0].view).count == 1;
    piece whole = extent_of(j), step = whole;
    step.count = together ? j->count : 1;
    host_queue h;
    open_host_queue(&h, transfers, min_streamed_side(j));
    for (int64_t index = 0; index < piece_count(whole, step) && queue_ok(&h.base) && queue_ok(transfers->gpu);
         index++) {
        view views[MAX_OPERANDS];
        piece p = nth_piece(whole, step, index);
        for (int i = 0; i < j->operand_count; i++)
            views[i] = part_in_piece(j, i, p);
        sink.members_before = p.member;
        transfers->wrote_host = true;
        perform(&h.base, j, views, p.count, sink);
        poll_listener(transfers->gpu);
    }
    close_host_queue(&h);
}

void perform_staged(transfer_pipeline *transfers, const job *j, verdict_sink sink, bool may_decline)
{
    settings s = transfers->gpu->settings;
    size_t whole = plan_one_piece(j, s).bytes, limit = transfers->gpu->scratch.limit;
    set_budget(transfers, j, whole);
    if (j->count == 0 || (whole <= transfers->budget && host_bytes(j) <= MAX_PACKED_BYTES)) {
        perform_packed(transfers, j, sink);
        return;
    }
    if (may_decline && is_better_left_to_cpu(transfers, j, whole, limit))
        queue_fail(transfers->gpu, CROUT_NO_MEMORY, "the GPU has too little free memory to be faster than the CPU");
    if (!queue_ok(transfers->gpu))
        return;
    piece_plan pieces = plan_pieces(j, s, transfers->budget);
    bool pieces_fit = pieces.bytes <= transfers->budget;
    if (j->operation->streaming == STREAMED_BY_TILES && (j->count == 1 || !pieces_fit) &&
        perform_by_tiles(transfers, j))
        return;
    /* The bound on working space errs on the high side, so a job that can't be streamed is tried all the same. */
    if (pieces_fit || (!is_all_on_host(j) && (size_t)host_bytes(j) < transfers->budget))
        perform_in_pieces(transfers, j, pieces, sink);
    else if (min_streaming_budget(j, s) <= transfers->budget)
        perform_out_of_core(transfers, j, sink);
    else
        refuse(transfers, j, limit);
}
