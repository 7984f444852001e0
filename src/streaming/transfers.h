/* The link keeps three things going at once: uploads, work on the GPU, and downloads.
 *
 * Pageable memory crosses in chunks, through a few pinned buffers each way that the CPU's threads fill and drain. The
 * calling thread drives it all: whenever it has to wait, it moves the downloads along. */
#ifndef CROUT_STREAMING_TRANSFERS_H
#define CROUT_STREAMING_TRANSFERS_H

#include "streaming/chunked_copy.h"

/* Steps of work and downloads are numbered from 1, so that 0 is nothing to wait for. */
typedef int64_t step_number;
typedef int64_t download_number;

enum { BUFFERS_EACH_WAY = PINNED_BUFFERS / 2, MAX_WAITING_DOWNLOADS = 16 };

typedef struct waiting_download {
    shipment shipment;
    step_number after;
} waiting_download;

typedef struct arriving_chunk {
    view host, buffer; /* the buffer is empty if the chunk goes directly */
    bool is_last;
} arriving_chunk;

typedef struct gpu_link {
    queue *gpu, *cpu;
    const link_primitives *wire;
    size_t room;         /* what the call may hold on the GPU */
    bool wrote_host;     /* some of the caller's memory may have changed */
    double copy_seconds; /* for which the link has been open and the GPU has had no work */

    int64_t chunk_bytes;
    double opened_at;
    step_number steps, steps_timed;
    int64_t chunks_sent, chunks_asked, chunks_received;
    download_number downloads, downloads_asked, downloads_received;
    waiting_download waiting[MAX_WAITING_DOWNLOADS];
    arriving_chunk arriving[BUFFERS_EACH_WAY];
} gpu_link;

/* For a call with about so many bytes in host memory. */
void link_init(gpu_link *l, queue *gpu, queue *cpu, const link_primitives *wire, int64_t bytes);

/* All that follows comes between these two. Closing waits for everything, and is due after a failure too. */
void link_open(gpu_link *l);
void link_close(gpu_link *l);

/* Around each step of work in the GPU's main stream. A step follows all the uploads before it. */
void begin_step(gpu_link *l);
step_number end_step(gpu_link *l);

/* Overwrites `to` once a step is over, and returns when the last chunk is on its way. Flags count for nothing. */
void upload(gpu_link *l, view to, view from, step_number after);
/* Follows the latest step. Both views stay in use until the download, or a later one, has been awaited. */
download_number download(gpu_link *l, view to, view from);
void await_download(gpu_link *l, download_number number);

/* Device memory for any block of up to this shape, laid out as the host's block is. */
size_t bay_bytes(int type, int64_t rows, int64_t cols);
view in_bay(const gpu_link *l, void *bay, view host);

#endif
