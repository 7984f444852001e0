#include "streaming/transfers.h"

#include "algorithms/steps.h"
#include "backend/listener.h"

#include <omp.h>
#include <sched.h>

/* Each of the latest steps has an event for its start and one for its end, and each buffer has one for its copy. */
enum { TIMED_STEPS = TIMED_TRANSFER_EVENTS / 2, ORDERING_EVENT = TRANSFER_EVENTS - 1 };

/* Small chunks get the first copy going sooner, and large ones need fewer CUDA calls and fewer wake-ups of threads. */
enum { WANTED_CHUNKS = 8, MIN_CHUNK_BYTES = 1 << 20, MAX_CHUNK_BYTES = 8 << 20 };

static int start_event(step_number step)
{
    return (int)(step % TIMED_STEPS) * 2;
}

static int end_event(step_number step)
{
    return start_event(step) + 1;
}

static int buffer_for(transfer_stream role, int64_t chunk)
{
    return (role == UPLOAD_STREAM ? 0 : BUFFERS_EACH_WAY) + (int)(chunk % BUFFERS_EACH_WAY);
}

static int buffer_event(int buffer)
{
    return TIMED_TRANSFER_EVENTS + buffer;
}

static void order_streams(transfer_pipeline *transfers, transfer_stream from, transfer_stream to)
{
    transfers->table->record(transfers->gpu, from, ORDERING_EVENT);
    transfers->table->wait_event(transfers->gpu, to, ORDERING_EVENT);
}

/* A step that has been timed is over, and its events may belong to a later step by now. */
static void wait_for_step(transfer_pipeline *transfers, transfer_stream role, step_number step)
{
    if (step > transfers->steps_timed)
        transfers->table->wait_event(transfers->gpu, role, end_event(step));
}

/* The chunk's place in a pinned buffer, or an empty view if there is no memory for the buffer. */
static view in_pinned_buffer(transfer_pipeline *transfers, int buffer, view chunk)
{
    view packed = shaped(chunk.type, chunk.rows, chunk.cols, chunk.count, false);
    packed.data = transfers->table->pinned_buffer(transfers->gpu, buffer, (size_t)packed_bytes(packed));
    return packed.data ? packed : nothing();
}

static void request_chunk(transfer_pipeline *transfers)
{
    waiting_download *d = &transfers->waiting[transfers->downloads_requested % MAX_WAITING_DOWNLOADS];
    chunked_copy *s = &d->copy;
    if (s->next == 0)
        wait_for_step(transfers, DOWNLOAD_STREAM, d->after);
    piece p = nth_piece(whole_of(s->device), s->step, s->next++);
    int buffer = buffer_for(DOWNLOAD_STREAM, transfers->chunks_requested);
    arriving_chunk chunk = {piece_of(s->host, p), nothing(), s->next == s->chunks};
    if (!s->direct && is_empty(chunk.buffer = in_pinned_buffer(transfers, buffer, chunk.host)))
        return;
    transfers->wrote_host |= s->direct;
    transfers->table->copy(transfers->gpu, DOWNLOAD_STREAM,
                           lines_between(s->direct ? chunk.host : chunk.buffer, piece_of(s->device, p)));
    transfers->table->record(transfers->gpu, DOWNLOAD_STREAM, buffer_event(buffer));
    transfers->arriving[transfers->chunks_requested++ % BUFFERS_EACH_WAY] = chunk;
    transfers->downloads_requested += chunk.is_last;
}

static void request_chunks(transfer_pipeline *transfers)
{
    while (queue_ok(transfers->gpu) && transfers->downloads_requested < transfers->downloads &&
           transfers->chunks_requested - transfers->chunks_received < BUFFERS_EACH_WAY)
        request_chunk(transfers);
}

/* The calling thread runs this whenever it waits, to call the listener and drain a chunk that has arrived. */
static void receive_or_yield(transfer_pipeline *transfers)
{
    poll_listener(transfers->gpu);
    bool arrived = transfers->chunks_received < transfers->chunks_requested &&
                   transfers->table->has_passed(transfers->gpu,
                                                buffer_event(buffer_for(DOWNLOAD_STREAM, transfers->chunks_received)));
    if (!arrived || !queue_ok(transfers->gpu)) {
        (void)sched_yield();
        return;
    }
    const arriving_chunk *chunk = &transfers->arriving[transfers->chunks_received++ % BUFFERS_EACH_WAY];
    transfers->wrote_host = true;
    if (!is_empty(chunk->buffer))
        transfers->host->pinned_copy(transfers->cpu, chunk->host, chunk->buffer);
    transfers->downloads_received += chunk->is_last;
    request_chunks(transfers);
}

static void await_event(transfer_pipeline *transfers, int event)
{
    while (queue_ok(transfers->gpu) && !transfers->table->has_passed(transfers->gpu, event))
        receive_or_yield(transfers);
}

void await_download(transfer_pipeline *transfers, download_number number)
{
    while (queue_ok(transfers->gpu) && transfers->downloads_received < number)
        receive_or_yield(transfers);
}

download_number download(transfer_pipeline *transfers, view to, view from)
{
    await_download(transfers, transfers->downloads + 1 - MAX_WAITING_DOWNLOADS);
    if (has_work(transfers->gpu, from)) {
        chunked_copy s = plan_chunked_copy(transfers->table, to, from, transfers->chunk_bytes);
        transfers->waiting[transfers->downloads++ % MAX_WAITING_DOWNLOADS] = (waiting_download){s, transfers->steps};
        request_chunks(transfers);
    }
    return transfers->downloads;
}

static void send_chunk(transfer_pipeline *transfers, view to, view from)
{
    int buffer = buffer_for(UPLOAD_STREAM, transfers->chunks_sent);
    poll_listener(transfers->gpu);
    if (transfers->chunks_sent++ >= BUFFERS_EACH_WAY)
        await_event(transfers, buffer_event(buffer));
    view packed = queue_ok(transfers->gpu) ? in_pinned_buffer(transfers, buffer, from) : nothing();
    if (is_empty(packed))
        return;
    transfers->host->pinned_copy(transfers->cpu, packed, from);
    transfers->table->copy(transfers->gpu, UPLOAD_STREAM, lines_between(to, packed));
    transfers->table->record(transfers->gpu, UPLOAD_STREAM, buffer_event(buffer));
}

void upload(transfer_pipeline *transfers, view to, view from, step_number after)
{
    if (!has_work(transfers->gpu, to))
        return;
    chunked_copy s = plan_chunked_copy(transfers->table, from, to, transfers->chunk_bytes);
    wait_for_step(transfers, UPLOAD_STREAM, after);
    if (s.direct)
        transfers->table->copy(transfers->gpu, UPLOAD_STREAM, lines_between(s.device, s.host));
    for (; !s.direct && s.next < s.chunks && queue_ok(transfers->gpu); s.next++) {
        piece p = nth_piece(whole_of(s.device), s.step, s.next);
        send_chunk(transfers, piece_of(s.device, p), piece_of(s.host, p));
    }
}

static void time_steps_up_to(transfer_pipeline *transfers, step_number last)
{
    while (transfers->steps_timed < last && queue_ok(transfers->gpu)) {
        step_number step = transfers->steps_timed + 1;
        await_event(transfers, end_event(step));
        transfers->copy_seconds -=
            transfers->table->seconds_between(transfers->gpu, start_event(step), end_event(step));
        transfers->steps_timed = step;
    }
}

void begin_step(transfer_pipeline *transfers)
{
    time_steps_up_to(transfers, transfers->steps + 1 - TIMED_STEPS);
    order_streams(transfers, UPLOAD_STREAM, COMPUTE_STREAM);
    transfers->table->record(transfers->gpu, COMPUTE_STREAM, start_event(transfers->steps + 1));
}

step_number end_step(transfer_pipeline *transfers)
{
    transfers->table->record(transfers->gpu, COMPUTE_STREAM, end_event(++transfers->steps));
    return transfers->steps;
}

void init_transfers(transfer_pipeline *transfers, queue *gpu, queue *cpu, const transfer_primitives *table,
                    const host_steps *host, int64_t bytes)
{
    int64_t shrunk = gpu->settings.shrunk_block;
    transfers->chunk_bytes = shrunk ? 32 * shrunk * shrunk : MIN_CHUNK_BYTES;
    while (!shrunk && transfers->chunk_bytes < smaller(bytes / WANTED_CHUNKS, MAX_CHUNK_BYTES))
        transfers->chunk_bytes *= 2;
    transfers->gpu = gpu;
    transfers->cpu = cpu;
    transfers->table = table;
    transfers->host = host;
    transfers->budget = 0;
    transfers->wrote_host = false;
    transfers->copy_seconds = 0;
}

void open_transfers(transfer_pipeline *transfers)
{
    transfers->opened_at = omp_get_wtime();
    transfers->steps = transfers->steps_timed = 0;
    transfers->chunks_sent = transfers->chunks_requested = transfers->chunks_received = 0;
    transfers->downloads = transfers->downloads_requested = transfers->downloads_received = 0;
    /* Earlier work may still be using the scratch memory. */
    order_streams(transfers, COMPUTE_STREAM, UPLOAD_STREAM);
}

void close_transfers(transfer_pipeline *transfers)
{
    await_download(transfers, transfers->downloads);
    time_steps_up_to(transfers, transfers->steps);
    for (transfer_stream role = COMPUTE_STREAM; role < TRANSFER_STREAMS; role++)
        transfers->table->finish(transfers->gpu, role);
    transfers->copy_seconds += omp_get_wtime() - transfers->opened_at;
}

size_t buffer_bytes(int type, int64_t rows, int64_t cols)
{
    view by_cols = padded(shaped(type, rows, cols, 1, false)), by_rows = padded(shaped(type, rows, cols, 1, true));
    return (size_t)round_up(larger(1, larger(by_cols.batch_stride, by_rows.batch_stride)) * entry_bytes(type),
                            SLOT_STEP);
}

size_t budget_for_buffers(const device_speeds *gpu, int type, size_t budget)
{
    enum { MIN_GAIN = 8, MIN_SHARE = 8 << 20, MAX_SHARE = 1 << 30 };
    bool pays = !is_single(type) && gpu->products.in_double > MIN_GAIN * gpu->plain.in_double;
    return pays && budget / 4 >= MIN_SHARE ? budget - (budget / 4 < MAX_SHARE ? budget / 4 : MAX_SHARE) : budget;
}

view in_device_buffer(const transfer_pipeline *transfers, void *buffer, view host)
{
    view placed = padded(shaped_like(host));
    placed.data = buffer;
    placed.device = transfers->gpu->device;
    placed.flags = host.flags;
    placed = host.row_stride < 0 ? rows_reversed(placed) : placed;
    return host.col_stride < 0 ? cols_reversed(placed) : placed;
}
