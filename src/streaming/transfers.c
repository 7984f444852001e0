#include "streaming/transfers.h"

#include "algorithms/steps.h"
#include "backend/listener.h"
#include "dispatch/pinned_copy.h"

#include <omp.h>
#include <sched.h>

/* Each of the latest steps has an event for its start and one for its end, and each buffer has one for its copy. */
enum { TIMED_STEPS = TIMED_LINK_EVENTS / 2, HANDOVER = LINK_EVENTS - 1, BAY_ALIGNMENT = 256 };

/* Small chunks get the link going sooner, and large ones cost fewer calls and meetings of threads. */
enum { WANTED_CHUNKS = 8, MIN_CHUNK_BYTES = 1 << 20, MAX_CHUNK_BYTES = 8 << 20 };

static int start_event(step_number step)
{
    return (int)(step % TIMED_STEPS) * 2;
}

static int end_event(step_number step)
{
    return start_event(step) + 1;
}

static int buffer_for(route way, int64_t chunk)
{
    return (way == ROUTE_UP ? 0 : BUFFERS_EACH_WAY) + (int)(chunk % BUFFERS_EACH_WAY);
}

static int buffer_event(int buffer)
{
    return TIMED_LINK_EVENTS + buffer;
}

static void hand_over(gpu_link *l, route from, route to)
{
    l->wire->record(l->gpu, from, HANDOVER);
    l->wire->follow(l->gpu, to, HANDOVER);
}

/* A step that has been timed is over, and its events may be another's by now. */
static void follow_step(gpu_link *l, route way, step_number step)
{
    if (step > l->steps_timed)
        l->wire->follow(l->gpu, way, end_event(step));
}

/* Empty if that fails. */
static view in_buffer(gpu_link *l, int buffer, view chunk)
{
    view packed = shaped(chunk.type, chunk.rows, chunk.cols, chunk.count, false);
    packed.data = l->wire->pinned_buffer(l->gpu, buffer, (size_t)packed_bytes(packed));
    return packed.data ? packed : nothing();
}

static void ask_for_chunk(gpu_link *l)
{
    waiting_download *d = &l->waiting[l->downloads_asked % MAX_WAITING_DOWNLOADS];
    shipment *s = &d->shipment;
    if (s->next == 0)
        follow_step(l, ROUTE_DOWN, d->after);
    piece p = nth_piece(whole_of(s->device), s->step, s->next++);
    int buffer = buffer_for(ROUTE_DOWN, l->chunks_asked);
    arriving_chunk chunk = {piece_of(s->host, p), nothing(), s->next == s->chunks};
    if (!s->direct && is_empty(chunk.buffer = in_buffer(l, buffer, chunk.host)))
        return;
    l->wrote_host |= s->direct;
    l->wire->copy(l->gpu, ROUTE_DOWN, lines_between(s->direct ? chunk.host : chunk.buffer, piece_of(s->device, p)));
    l->wire->record(l->gpu, ROUTE_DOWN, buffer_event(buffer));
    l->arriving[l->chunks_asked++ % BUFFERS_EACH_WAY] = chunk;
    l->downloads_asked += chunk.is_last;
}

static void ask_for_chunks(gpu_link *l)
{
    while (queue_ok(l->gpu) && l->downloads_asked < l->downloads &&
           l->chunks_asked - l->chunks_received < BUFFERS_EACH_WAY)
        ask_for_chunk(l);
}

/* What the calling thread does while it waits. */
static void receive_or_yield(gpu_link *l)
{
    poll_listener(l->gpu);
    bool arrived = l->chunks_received < l->chunks_asked &&
                   l->wire->has_passed(l->gpu, buffer_event(buffer_for(ROUTE_DOWN, l->chunks_received)));
    if (!arrived || !queue_ok(l->gpu)) {
        (void)sched_yield();
        return;
    }
    const arriving_chunk *chunk = &l->arriving[l->chunks_received++ % BUFFERS_EACH_WAY];
    l->wrote_host = true;
    if (!is_empty(chunk->buffer))
        carry(l->cpu, chunk->host, chunk->buffer);
    l->downloads_received += chunk->is_last;
    ask_for_chunks(l);
}

static void await_event(gpu_link *l, int event)
{
    while (queue_ok(l->gpu) && !l->wire->has_passed(l->gpu, event))
        receive_or_yield(l);
}

void await_download(gpu_link *l, download_number number)
{
    while (queue_ok(l->gpu) && l->downloads_received < number)
        receive_or_yield(l);
}

download_number download(gpu_link *l, view to, view from)
{
    await_download(l, l->downloads + 1 - MAX_WAITING_DOWNLOADS);
    if (has_work(l->gpu, from)) {
        shipment s = plan_shipment(l->wire, to, from, l->chunk_bytes);
        l->waiting[l->downloads++ % MAX_WAITING_DOWNLOADS] = (waiting_download){s, l->steps};
        ask_for_chunks(l);
    }
    return l->downloads;
}

static void send_chunk(gpu_link *l, view to, view from)
{
    int buffer = buffer_for(ROUTE_UP, l->chunks_sent);
    poll_listener(l->gpu);
    if (l->chunks_sent++ >= BUFFERS_EACH_WAY)
        await_event(l, buffer_event(buffer));
    view packed = queue_ok(l->gpu) ? in_buffer(l, buffer, from) : nothing();
    if (is_empty(packed))
        return;
    carry(l->cpu, packed, from);
    l->wire->copy(l->gpu, ROUTE_UP, lines_between(to, packed));
    l->wire->record(l->gpu, ROUTE_UP, buffer_event(buffer));
}

void upload(gpu_link *l, view to, view from, step_number after)
{
    if (!has_work(l->gpu, to))
        return;
    shipment s = plan_shipment(l->wire, from, to, l->chunk_bytes);
    follow_step(l, ROUTE_UP, after);
    if (s.direct)
        l->wire->copy(l->gpu, ROUTE_UP, lines_between(s.device, s.host));
    for (; !s.direct && s.next < s.chunks && queue_ok(l->gpu); s.next++) {
        piece p = nth_piece(whole_of(s.device), s.step, s.next);
        send_chunk(l, piece_of(s.device, p), piece_of(s.host, p));
    }
}

static void time_steps_up_to(gpu_link *l, step_number last)
{
    while (l->steps_timed < last && queue_ok(l->gpu)) {
        step_number step = l->steps_timed + 1;
        await_event(l, end_event(step));
        l->copy_seconds -= l->wire->seconds_between(l->gpu, start_event(step), end_event(step));
        l->steps_timed = step;
    }
}

void begin_step(gpu_link *l)
{
    time_steps_up_to(l, l->steps + 1 - TIMED_STEPS);
    hand_over(l, ROUTE_UP, ROUTE_WORK);
    l->wire->record(l->gpu, ROUTE_WORK, start_event(l->steps + 1));
}

step_number end_step(gpu_link *l)
{
    l->wire->record(l->gpu, ROUTE_WORK, end_event(++l->steps));
    return l->steps;
}

void link_init(gpu_link *l, queue *gpu, queue *cpu, const link_primitives *wire, int64_t bytes)
{
    int64_t shrunk = gpu->settings.shrunk_block;
    l->chunk_bytes = shrunk ? 32 * shrunk * shrunk : MIN_CHUNK_BYTES;
    while (!shrunk && l->chunk_bytes < smaller(bytes / WANTED_CHUNKS, MAX_CHUNK_BYTES))
        l->chunk_bytes *= 2;
    l->gpu = gpu;
    l->cpu = cpu;
    l->wire = wire;
    l->room = 0;
    l->wrote_host = false;
    l->copy_seconds = 0;
}

void link_open(gpu_link *l)
{
    l->opened_at = omp_get_wtime();
    l->steps = l->steps_timed = 0;
    l->chunks_sent = l->chunks_asked = l->chunks_received = 0;
    l->downloads = l->downloads_asked = l->downloads_received = 0;
    /* Earlier work may still be using the scratch memory. */
    hand_over(l, ROUTE_WORK, ROUTE_UP);
}

void link_close(gpu_link *l)
{
    await_download(l, l->downloads);
    time_steps_up_to(l, l->steps);
    for (route way = ROUTE_WORK; way < ROUTE_COUNT; way++)
        l->wire->finish(l->gpu, way);
    l->copy_seconds += omp_get_wtime() - l->opened_at;
}

size_t bay_bytes(int type, int64_t rows, int64_t cols)
{
    view by_cols = padded(shaped(type, rows, cols, 1, false)), by_rows = padded(shaped(type, rows, cols, 1, true));
    return (size_t)round_up(larger(1, larger(by_cols.batch_stride, by_rows.batch_stride)) * entry_bytes(type),
                            BAY_ALIGNMENT);
}

view in_bay(const gpu_link *l, void *bay, view host)
{
    view placed = padded(shaped_like(host));
    placed.data = bay;
    placed.device = l->gpu->device;
    placed.flags = host.flags;
    placed = host.row_stride < 0 ? rows_reversed(placed) : placed;
    return host.col_stride < 0 ? cols_reversed(placed) : placed;
}
