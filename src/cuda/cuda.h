/* The CUDA back end, as api sees it. Nothing here needs a CUDA header, and a build without CUDA has no devices. */
#ifndef CROUT_CUDA_CUDA_H
#define CROUT_CUDA_CUDA_H

#include "backend/backend.h"

enum { MAX_GPUS = 64 };

/* Starts the driver. At 0, the sentence says why. */
int cuda_device_count(void);
/* Whether a queue has been opened in this process, so that start-up has been paid for. */
bool cuda_started(void);
/* These take a device below cuda_device_count. */
crout_status cuda_describe(int device, crout_device_info *info);
crout_status cuda_allocate(int device, size_t bytes, void **memory);
void cuda_free(int device, void *memory);
crout_status cuda_open(int device, queue **q);

/* The GPU whose memory holds `pointer`, or CROUT_CPU; and whether that GPU can read it, as it can pinned memory. */
int cuda_device_holding(const void *pointer);
bool cuda_can_reach(int device, const void *pointer);

void cuda_close(queue *q);

/* Around all work on a queue: makes its device current, and `stream` its main stream, ordered after the last one. */
void cuda_enter(queue *q, void *stream);
void cuda_leave(queue *q);

/* Copies bytes to or from the device, in the current stream. Pageable host memory is done with on return. */
void cuda_transfer(queue *q, void *to, const void *from, size_t bytes);

/* Gives back the link's pinned buffers. */
void cuda_free_pinned(queue *q);

/* Where calls that don't wait leave their verdicts. */
first_verdict *cuda_verdict_place(queue *q);
/* Waits for the main stream, and returns and clears the key of the first bad verdict. */
unsigned long long cuda_take_verdict(queue *q);

#endif
