/* The CUDA back end, as api and dispatch see it. Nothing here needs a CUDA header. A build without CUDA has no GPUs. */
#ifndef CROUT_CUDA_CUDA_H
#define CROUT_CUDA_CUDA_H

#include "backend/backend.h"

/* ---- Devices. The first three start the driver. ---- */

/* One more than the number of the last usable GPU. At 0, the sentence says why. */
int cuda_device_count(void);
/* CROUT_OK if this number, from 0, is a usable GPU's. The functions below that take a device need such a one. */
crout_status cuda_require_device(int device);
/* The thread's current GPU if it is usable, or else the first that is, or else CROUT_CPU. Sets no sentence. */
int cuda_default_device(void);
/* Whether this process has worked on a GPU and still can, so that start-up has been paid for. */
bool cuda_started(void);
crout_status cuda_describe(int device, crout_device_info *info);
/* Fills in what the settings give on this GPU. */
crout_status cuda_describe_kernels(int device, settings s, crout_kernel_info *info);
/* The GPU's speeds under the settings. This makes no context on it. */
device_speeds cuda_speeds(int device, settings s);
/* Whether the driver has been started, so that asking about GPUs costs nothing more. */
bool cuda_has_looked(void);
/* The sentence of crout_gpu_notice, or NULL. */
const char *cuda_notice(void);

/* ---- Memory ---- */

crout_status cuda_allocate(int device, size_t bytes, void **memory);
void cuda_free(int device, void *memory);
/* No two allocations of a process have the same id, even if they have had the same address. */
uint64_t cuda_allocation_id(const void *pointer);
/* False once cudaDeviceReset has freed that allocation, and in a forked child. */
bool cuda_is_still_allocated(const void *pointer, uint64_t id);
/* The GPU whose memory holds `pointer`, or CROUT_CPU, or `if_managed` for managed memory. */
int cuda_device_holding(const void *pointer, int if_managed);
/* Whether the GPU can read there, as it can pinned and managed memory and, on some systems, any memory. */
bool cuda_can_reach(int device, const void *pointer);
/* Frees the scratch memory of all the CUDA graphs that have been destroyed. If there is any, this waits for its GPU. */
void cuda_free_ended_graphs(void);

/* ---- Work ---- */

/* What one context has on one GPU. It starts as all zeros. */
typedef struct cuda_handle {
    queue *queue; /* made by the first call, and again after cudaDeviceReset */
    void *stream; /* the caller's cudaStream_t */
} cuda_handle;

/* The GPU that a stream belongs to, or CROUT_AUTO for one that every GPU has, such as the default stream. */
int cuda_device_of_stream(void *stream);
/* Also orders the stream after the handle's earlier work. */
crout_status cuda_set_stream(cuda_handle *h, void *stream);

/* Makes the device current and gives the queue for one call: the handle's, or that of the graph being captured.
 * Unless this fails, cuda_leave must follow. */
crout_status cuda_enter(cuda_handle *h, int device, settings s, queue **q);
void cuda_leave(queue *q);

/* Where calls that don't wait leave their verdicts. */
first_verdict *cuda_verdict_place(queue *q);
/* Waits for the handle's work, and takes the key of its first bad verdict. Without `trusts_stream`, the caller's stream
 * may have been destroyed, and is left alone unless graphs may be replaying in it. */
crout_status cuda_wait(cuda_handle *h, bool trusts_stream, unsigned long long *key);

/* Fills in the two counts of scratch memory, with that of the handle's graphs. */
void cuda_count_scratch(cuda_handle *h, crout_statistics *statistics);
/* Frees the handle's scratch memory and pinned buffers. */
crout_status cuda_trim(cuda_handle *h);
void cuda_close(cuda_handle *h);

#endif
