/* Choosing how host operands reach the GPU. */
#include "dispatch/staging.h"

#include "backend/listener.h"
#include "dispatch/cost_model.h"
#include "streaming/host_queue.h"
#include "streaming/tiles.h"

enum {
    MAX_PACKED_BYTES = 1 << 20,
    SURELY_FREE_BYTES = 64 << 20,      /* not worth the time that asking the driver takes */
    DRIVER_BYTES = 128 << 20,          /* left for it to load kernels, and to round allocations up */
    MIN_FREE_BYTES = DRIVER_BYTES / 2, /* with less, the driver may fail to load a kernel in the middle of a job */
    MIN_STREAMED_SIDE = 256            /* a thinner product takes the CPU less time than the link */
};

static size_t least_of(size_t a, size_t b)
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

tile_plan plan_job_tiles(const job *j, settings s, size_t room)
{
    return plan_tiles(j->operands[2].view, depth_of_product(j), !scalar_equals(j->beta, 0), s, room);
}

/* For a job whose members don't fit one by one. */
static size_t least_streaming_room(const job *j, settings s)
{
    view a = j->operands[0].view;
    if (j->operation == OPERATION_MUL)
        return plan_job_tiles(j, s, 0).bytes;
    bool streams = is_all_on_host(j) && !is_entrywise(j) && j->operation != OPERATION_OTHER;
    return streams ? least_host_queue_room(a.type, a.rows, s) : SIZE_MAX;
}

static size_t least_room(const job *j, settings s)
{
    return least_of(plan_pieces(j, s, 0).bytes, least_streaming_room(j, s));
}

/* Asks the device only if `wanted` may be too much for it. */
static size_t room_on_device(const gpu_link *l, size_t wanted)
{
    if (wanted <= SURELY_FREE_BYTES)
        return SIZE_MAX;
    size_t available = l->wire->free_bytes(l->gpu) + l->gpu->scratch.held;
    return available - least_of(DRIVER_BYTES, available / 8);
}

static void find_room(gpu_link *l, const job *j, size_t whole)
{
    queue *gpu = l->gpu;
    size_t limit = gpu->scratch.limit ? gpu->scratch.limit : SIZE_MAX;
    if (gpu->settings.shrunk_block && limit == SIZE_MAX && is_all_on_host(j) && j->count > 0)
        limit = (size_t)larger((int64_t)whole / 4, (int64_t)least_room(j, gpu->settings));
    l->room = least_of(limit, room_on_device(l, whole));
    /* Only under a limit is no slot larger than it has to be. */
    if (l->room < whole + gpu->scratch.held)
        gpu->scratch.limit = l->room;
    /* A CPU stands in for the GPU in tests, and its kernels take space of their own. */
    if (gpu->device == CROUT_CPU)
        gpu->scratch.limit = 0;
}

static bool is_nearly_full(const gpu_link *l)
{
    if (l->wire->free_bytes(l->gpu) >= MIN_FREE_BYTES)
        return false;
    scratch_trim(l->gpu);
    return l->wire->free_bytes(l->gpu) < MIN_FREE_BYTES;
}

/* The GPU was chosen as if all its memory were free. A job that fails there can start again on the CPU, unless it has
 * overwritten its inputs, so such a job doesn't risk a nearly full card. */
static bool is_better_left_to_cpu(const gpu_link *l, const job *j, size_t whole, size_t limit)
{
    bool is_short = l->room < whole && l->room != limit;
    if (is_short && (l->room == 0 || seconds_saved_on_gpu(j, l->gpu->settings.check, l->room) <= 0))
        return true;
    return (is_short || works_in_place(j)) && is_nearly_full(l);
}

static void refuse(const gpu_link *l, const job *j, size_t limit)
{
    size_t needed = least_room(j, l->gpu->settings);
    if (l->room == limit)
        queue_fail(l->gpu, CROUT_NO_MEMORY,
                   "the work needs %zu bytes of GPU memory, but the limit is set to %zu; raise it, or use the CPU",
                   needed, limit);
    else
        queue_fail(l->gpu, CROUT_NO_MEMORY,
                   "the work needs %zu bytes of GPU memory, but only %zu are free; use the CPU", needed, l->room);
}

/* Returns false if no tiles fit. */
static bool perform_by_tiles(gpu_link *l, const job *j)
{
    tile_plan plan = plan_job_tiles(j, l->gpu->settings, l->room);
    view a = col_range(j->operands[0].view, 0, depth_of_product(j)), b = row_range(j->operands[1].view, 0, a.cols);
    if (plan.bytes <= l->room)
        multiply_by_tiles(l, plan, j->operands[2].view, j->alpha, broadcast(a, j->count), broadcast(b, j->count),
                          j->beta);
    return plan.bytes <= l->room;
}

/* A job that is nothing but thin solves still does them on the GPU, as it was told to. */
static int64_t least_streamed_side(const job *j)
{
    int64_t side = smaller(MIN_STREAMED_SIDE, j->operands[0].view.rows / 4);
    view x = result_of_job(j);
    return j->operation == OPERATION_TRSM ? smaller(side, smaller(x.rows, x.cols)) : side;
}

static void perform_out_of_core(gpu_link *l, const job *j, verdict_sink sink)
{
    /* Members go one by one, so that the host needs room for the factors of only one. */
    bool together = j->operation == OPERATION_FACTORS || distinct_members(j->operands[0].view).count == 1;
    piece whole = extent_of(j), step = whole;
    step.count = together ? j->count : 1;
    host_queue h;
    open_host_queue(&h, l, least_streamed_side(j));
    for (int64_t index = 0; index < piece_count(whole, step) && queue_ok(&h.base) && queue_ok(l->gpu); index++) {
        view views[MAX_OPERANDS];
        piece p = nth_piece(whole, step, index);
        for (int i = 0; i < j->operand_count; i++)
            views[i] = part_in_piece(j, i, p);
        sink.members_before = p.member;
        l->wrote_host = true;
        perform(&h.base, j, views, p.count, sink);
        poll_listener(l->gpu);
    }
    close_host_queue(&h);
}

void perform_staged(gpu_link *l, const job *j, verdict_sink sink, bool may_decline)
{
    settings s = l->gpu->settings;
    size_t whole = plan_one_piece(j, s).bytes, limit = l->gpu->scratch.limit;
    find_room(l, j, whole);
    if (j->count == 0 || (whole <= l->room && host_bytes(j) <= MAX_PACKED_BYTES)) {
        perform_packed(l, j, sink);
        return;
    }
    if (may_decline && is_better_left_to_cpu(l, j, whole, limit))
        queue_fail(l->gpu, CROUT_NO_MEMORY, "the GPU has too little free memory to be faster than the CPU");
    if (!queue_ok(l->gpu))
        return;
    piece_plan pieces = plan_pieces(j, s, l->room);
    bool pieces_fit = pieces.bytes <= l->room;
    if (j->operation == OPERATION_MUL && (j->count == 1 || !pieces_fit) && perform_by_tiles(l, j))
        return;
    /* The bound on working space errs on the high side, so what has no other way gets its try. */
    if (pieces_fit || (!is_all_on_host(j) && (size_t)host_bytes(j) < l->room))
        perform_in_pieces(l, j, pieces, sink);
    else if (least_streaming_room(j, s) <= l->room)
        perform_out_of_core(l, j, sink);
    else
        refuse(l, j, limit);
}
