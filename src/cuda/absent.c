/* The CUDA back end of a build without CUDA. It has no devices, so no queue ever reaches the functions that take one.
 */
#include "backend/transfer.h"
#include "base/error.h"
#include "cuda/cuda.h"

#pragma GCC diagnostic ignored "-Wunused-parameter"
/* NOLINTBEGIN(misc-unused-parameters) */

static crout_status no_device(void)
{
    return fail(CROUT_NO_DEVICE, "this crout was built without CUDA; build it again where nvcc 12 or later is found");
}

int cuda_device_count(void)
{
    (void)no_device();
    return 0;
}

bool cuda_started(void)
{
    return false;
}

crout_status cuda_describe(int device, crout_device_info *info)
{
    return no_device();
}

crout_status cuda_allocate(int device, size_t bytes, void **memory)
{
    return no_device();
}

void cuda_free(int device, void *memory)
{
}

crout_status cuda_open(int device, queue **q)
{
    return no_device();
}

int cuda_device_holding(const void *pointer)
{
    return CROUT_CPU;
}

bool cuda_can_reach(int device, const void *pointer)
{
    return false;
}

void cuda_close(queue *q)
{
}

void cuda_enter(queue *q, void *stream)
{
}

void cuda_leave(queue *q)
{
}

void cuda_transfer(queue *q, void *to, const void *from, size_t bytes)
{
}

void cuda_free_pinned(queue *q)
{
}

first_verdict *cuda_verdict_place(queue *q)
{
    return NULL;
}

unsigned long long cuda_take_verdict(queue *q)
{
    return NO_VERDICT;
}

/* NOLINTEND(misc-unused-parameters) */

const link_primitives cuda_link = {0};
