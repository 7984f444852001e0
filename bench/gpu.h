/* The benchmark's own use of GPU 0, all on one stream. A failure gives up the case. */
#ifndef CROUT_BENCH_GPU_H
#define CROUT_BENCH_GPU_H

#include "entries.h"

#ifdef __cplusplus
extern "C" {
#endif

bool gpu_present(void);
/* Prints comment lines on the device, the driver and the toolkit. */
void gpu_describe(void);
void *gpu_stream(void);
/* Gives up the case unless `error` is cudaSuccess. */
void gpu_require(int error, const char *doing);

void *gpu_allocate(size_t bytes);
void gpu_free(void *memory);
/* Copies between any two places, and waits for the copy. */
void gpu_copy(void *to, const void *from, size_t bytes);
void gpu_wait(void);
void gpu_start_timer(void);
double gpu_milliseconds(void);

void gpu_fill(crout_view packed, pattern kind, uint64_t seed);
/* Fills an array with pointers to the members of a batch. */
void gpu_point_at_members(void *pointers, crout_view batch);
/* sums[slice * rows + row] is the part of (A x)[row] that comes from every `slices`th column. */
void gpu_multiply_wide(wide *sums, crout_view a, part taken, const wide *x, int slices);

#ifdef __cplusplus
}
#endif

#endif
