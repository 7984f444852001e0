/* A queue for matrices that don't fit the GPU. Its memory is the host's, and so are the steps that only pass over a
 * matrix, which the CPU does faster than the link could carry it. Factoring, and large products and triangular solves,
 * stream through the GPU. Every algorithm runs on it unchanged. */
#ifndef CROUT_STREAMING_HOST_QUEUE_H
#define CROUT_STREAMING_HOST_QUEUE_H

#include "backend/backend.h"
#include "streaming/transfers.h"

typedef struct host_queue {
    queue base;
    backend table;
    trsm_primitives trsm;
    lu_primitives lu;
    gpu_link *link;
    int64_t least_side; /* of a product or solve that goes to the GPU */
} host_queue;

/* The least that the link's room may be, for matrices with this many rows. */
size_t least_host_queue_room(int type, int64_t rows, settings s);

/* Borrows the scratch memory of the link's CPU queue until it is closed. The GPU's queue then has its status. */
void open_host_queue(host_queue *h, gpu_link *l, int64_t least_side);
void close_host_queue(host_queue *h);

#endif
