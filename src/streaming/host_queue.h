/* A queue for matrices that don't fit the GPU, on which every algorithm runs unchanged.
 *
 * Its memory is the host's. Factoring, large products and large triangular solves stream through the GPU. Steps that
 * only pass over a matrix run on the CPU, which reads it faster than PCIe could transfer it. */
#ifndef CROUT_STREAMING_HOST_QUEUE_H
#define CROUT_STREAMING_HOST_QUEUE_H

#include "backend/backend.h"
#include "streaming/transfers.h"

typedef struct host_queue {
    queue base;
    backend table;
    gemm_primitives gemm;
    trsm_primitives trsm;
    lu_primitives lu;
    qr_primitives qr;
    transfer_pipeline *transfers;
    int64_t min_side; /* a product or solve with a shorter side stays on the CPU */
} host_queue;

/* The smallest budget of GPU memory with which matrices of this many rows can be streamed. */
size_t min_host_queue_budget(int type, int64_t rows, settings s);

/* The host queue borrows the scratch memory of the pipeline's CPU queue. Closing gives that back, and passes any
 * failure on to the GPU's queue. */
void open_host_queue(host_queue *h, transfer_pipeline *transfers, int64_t min_side);
void close_host_queue(host_queue *h);

#endif
