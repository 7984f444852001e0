/* A transfer pipeline keeps three things going at once: uploads, work on the GPU, and downloads.
 *
 * Pageable memory is copied in chunks, through a few pinned buffers for each direction, which the CPU's threads fill
 * and drain. The calling thread drives it all: whenever it has to wait, it moves the downloads along. */
#ifndef CROUT_STREAMING_TRANSFERS_H
#define CROUT_STREAMING_TRANSFERS_H

#include "streaming/chunked_copy.h"

/* Steps of work on the GPU, and downloads, are numbered from 1, so that 0 means nothing to wait for. */
typedef int64_t step_number;
typedef int64_t download_number;

enum { BUFFERS_EACH_WAY = PINNED_BUFFERS / 2, MAX_WAITING_DOWNLOADS = 16 };

typedef struct waiting_download {
    chunked_copy copy;
    step_number after;
} waiting_download;

typedef struct arriving_chunk {
    view host, buffer; /* the pinned buffer is empty if the chunk goes straight to `host` */
    bool is_last;
} arriving_chunk;

/* What streaming needs from the CPU beyond its queue's primitives. */
typedef struct host_steps {
    /* Copies to or from a pinned buffer, faster than the primitive does. Conjugation is left to the GPU. */
    void (*pinned_copy)(queue *cpu, view to, view from);
    /* Swaps row i of one matrix with row pivots(i) - offset, for each i in turn. */
    void (*swap_rows)(queue *cpu, view a, view pivots, int64_t offset);
    /* The finding of the first zero on one matrix's diagonal, or FOUND_NOTHING. */
    int32_t (*first_zero)(view a);
} host_steps;

typedef struct transfer_pipeline {
    queue *gpu, *cpu;
    const transfer_primitives *table;
    const host_steps *host;
    size_t budget;       /* the bytes that the call may hold on the GPU */
    bool wrote_host;     /* some of the caller's memory may have changed */
    double copy_seconds; /* the time for which the pipeline has been open while the GPU had no work */

    int64_t chunk_bytes;
    double opened_at;
    step_number steps, steps_timed;
    int64_t chunks_sent, chunks_requested, chunks_received;
    download_number downloads, downloads_requested, downloads_received;
    waiting_download waiting[MAX_WAITING_DOWNLOADS];
    arriving_chunk arriving[BUFFERS_EACH_WAY];
} transfer_pipeline;

/* `bytes` is about how much of the call's data is in host memory, and sets the size of the chunks. */
void init_transfers(transfer_pipeline *transfers, queue *gpu, queue *cpu, const transfer_primitives *table,
                    const host_steps *host, int64_t bytes);

/* Steps, uploads and downloads come between these two. Closing waits for them all, and is needed after a failure too.
 */
void open_transfers(transfer_pipeline *transfers);
void close_transfers(transfer_pipeline *transfers);

/* These go around each step of work in the GPU's main stream. A step waits for all the uploads before it. */
void begin_step(transfer_pipeline *transfers);
step_number end_step(transfer_pipeline *transfers);

/* Overwrites `to` once the step `after` is over, and returns when the last chunk is on its way. It doesn't conjugate.
 */
void upload(transfer_pipeline *transfers, view to, view from, step_number after);
/* Starts when the latest step is over. Both views are in use until this download, or a later one, has been awaited. */
download_number download(transfer_pipeline *transfers, view to, view from);
void await_download(transfer_pipeline *transfers, download_number number);

/* The size of a device buffer that holds any block of up to this shape, by rows or by columns. */
size_t buffer_bytes(int type, int64_t rows, int64_t cols);
/* The part of a budget that such buffers may take. Where FP64 is slow, the rest is left to the emulated product. */
size_t budget_for_buffers(const device_speeds *gpu, int type, size_t budget);
/* A block in such a buffer, with the shape and the directions of the host's block. */
view in_device_buffer(const transfer_pipeline *transfers, void *buffer, view host);

#endif
